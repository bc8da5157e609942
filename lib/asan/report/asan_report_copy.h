//===-- asan_report_copy.h --------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Passes errors and reports on to `amdgpu-asan run`, if that is watching.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_REPORT_COPY_H
#define ASAN_REPORT_COPY_H

#include "asan/asan_internal.h"

namespace __asan {

// ASan's start-up replaces the hook that copies. This sets it again.
void ResumeReportCopy();

// Makes the run fail, whatever becomes of the report's text. In a parallel job
// it also prints the rank and the host, so it comes before that text.
void CountError();

bool ReportsAreCopied();

// Writes one line for the command alone.
void CopyRecord(const char *json);
void CopyMarkedLine(char mark, const char *text);

// RunChannel::launches, or null if this process cannot reach them.
long *SharedLaunchCounts();

}  // namespace __asan

#endif  // ASAN_REPORT_COPY_H
