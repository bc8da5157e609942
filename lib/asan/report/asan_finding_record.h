//===-- asan_finding_record.h -----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The machine-readable form of a finding: one line of JSON, with the keys of
// the report files in docs/reports.md.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_FINDING_RECORD_H
#define ASAN_FINDING_RECORD_H

#include "asan/report/asan_finding.h"

namespace __asan {

// Appends the record. The thread registry must be locked.
void RenderFindingRecord(const Finding &finding, InternalScopedString *text);

}  // namespace __asan

#endif  // ASAN_FINDING_RECORD_H
