//===-- asan_finding_text.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Prints a finding as the text of a report.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_FINDING_TEXT_H
#define ASAN_FINDING_TEXT_H

#include "asan/report/asan_finding.h"

namespace __asan {

// Prints the report from its headline to its SUMMARY line. The thread registry
// must be locked.
void PrintFinding(const Finding &finding);

}  // namespace __asan

#endif  // ASAN_FINDING_TEXT_H
