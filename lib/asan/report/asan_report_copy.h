//===-- asan_report_copy.h --------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Copies reports to `amdgpu-asan run` and counts errors for it, if that command
// collects reports. asan_run_protocol.h describes the format.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_REPORT_COPY_H
#define ASAN_REPORT_COPY_H

#include "asan/asan_internal.h"

namespace __asan {

// Installs the print callback that copies reports. Call it after ASan's
// start-up, which replaces that callback with its own.
void ResumeReportCopy();

// Tells the command that there was an error, even if the report's text is then
// lost. Call it before printing the report, since in a parallel job it also
// prints the line that names the rank and the host.
void CountError();

bool ReportsAreCopied();

// Each of these sends one line to the command, without printing it.
void CopyRecord(const char *json);
void CopyMarkedLine(char mark, const char *text);

// Returns RunChannel::launches, or null if this process has no channel, or one
// that is too old to have those counts.
long *SharedLaunchCounts();

}  // namespace __asan

#endif  // ASAN_REPORT_COPY_H
