//===-- asan_finding_kind.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Names the kind of bug that a finding shows.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_FINDING_KIND_H
#define ASAN_FINDING_KIND_H

#include "asan/report/asan_finding.h"
#include "sanitizer_common/sanitizer_hsa_types.h"

namespace __asan {

// ROCr maps VRAM in blocks of this size, so an overflow gets up to that far
// without a fault.
constexpr uptr kOverflowReach = kHsaVramBlockSize;

// One of ASan's own names wherever it has one, such as "heap-use-after-free".
const char *KindOfBug(const Finding &finding);

}  // namespace __asan

#endif  // ASAN_FINDING_KIND_H
