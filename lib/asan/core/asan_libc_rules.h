//===-- asan_libc_rules.h ---------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// With allocator_follows_libc, the host's allocation functions accept what
// glibc's accept, where ASan's own rules are stricter.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_LIBC_RULES_H
#define ASAN_LIBC_RULES_H

#include "sanitizer_common/sanitizer_internal_defs.h"

namespace __asan {

#if SANITIZER_AMDGPU

bool AllocatorFollowsLibc();
// Makes memalign's alignment a power of two, or returns false to refuse it.
bool RoundAlignmentLikeLibc(uptr *alignment);
// Whether aligned_alloc is the same as memalign for this alignment.
bool LibcTreatsAsMemalign(uptr alignment);

#else

inline bool AllocatorFollowsLibc() { return false; }
inline bool RoundAlignmentLikeLibc(uptr *) { return false; }
inline bool LibcTreatsAsMemalign(uptr) { return false; }

#endif  // SANITIZER_AMDGPU

}  // namespace __asan

#endif  // ASAN_LIBC_RULES_H
