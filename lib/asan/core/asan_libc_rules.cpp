//===-- asan_libc_rules.cpp -----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Applies glibc's rules for the alignments of memalign and aligned_alloc, when
// allocator_follows_libc is set.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_libc_rules.h"

#include "asan/asan_flags.h"
#include "asan/asan_internal.h"

extern "C" const char *gnu_get_libc_version();

namespace __asan {

static bool LibcIsOlderThan(s64 major, s64 minor) {
  const char *dot;
  const s64 found = internal_simple_strtoll(gnu_get_libc_version(), &dot, 10);
  return found != major ? found < major : internal_atoll(dot + 1) < minor;
}

bool AllocatorFollowsLibc() {
  // An allocation may be the first call into ASan, before any flag is read.
  return TryAsanInitFromRtl() && flags()->allocator_follows_libc;
}

bool RoundAlignmentLikeLibc(uptr *alignment) {
  constexpr uptr kLargestPowerOfTwo = ~uptr{0} / 2 + 1;
  if (!AllocatorFollowsLibc() || *alignment > kLargestPowerOfTwo)
    return false;
  *alignment = RoundUpToPowerOfTwo(*alignment);
  return true;
}

bool LibcTreatsAsMemalign(uptr alignment) {
  // C17 allows any size. Before 2.38, glibc allowed any alignment too.
  return AllocatorFollowsLibc() &&
         ((alignment && IsPowerOfTwo(alignment)) || LibcIsOlderThan(2, 38));
}

}  // namespace __asan
