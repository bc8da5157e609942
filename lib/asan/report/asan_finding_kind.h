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

// ROCr maps VRAM in blocks of this size, so an overflow can go this far past
// its block before it faults.
constexpr uptr kOverflowReach = kHsaVramBlockSize;

// Returns ASan's own name for the kind wherever ASan has one, such as
// "heap-use-after-free".
const char *KindOfBug(const Finding &finding);

}  // namespace __asan

#endif  // ASAN_FINDING_KIND_H
