//===-- asan_finding_text.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The text of a finding.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_FINDING_TEXT_H
#define ASAN_FINDING_TEXT_H

#include "asan/report/asan_finding.h"

namespace __asan {

// From the headline to the summary. The thread registry must be locked.
void PrintFinding(const Finding &finding);

}  // namespace __asan

#endif  // ASAN_FINDING_TEXT_H
