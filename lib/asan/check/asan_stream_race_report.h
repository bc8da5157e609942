//===-- asan_stream_race_report.h -------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Turns a race with a pending copy into a finding.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_STREAM_RACE_REPORT_H
#define ASAN_STREAM_RACE_REPORT_H

#include "asan/check/asan_copy_claims.h"

namespace __asan {

// `finding` describes what the host has done.
void ReportStreamRace(const StreamRace &race, Finding finding);

// Makes one report for each copy. The first stack in each report is the calling
// thread's current one.
void ReportChangedSources(const Vector<StreamRace> &races);

}  // namespace __asan

#endif  // ASAN_STREAM_RACE_REPORT_H
