//===-- asan_copy_shadow.h --------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The poison that catches the host's accesses to the destination of a pending
// asynchronous copy. Its low bits hold the shadow value that it has replaced.
// So it can cover a block's partial last granule, and removing it leaves all
// other poison alone.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_COPY_SHADOW_H
#define ASAN_COPY_SHADOW_H

#include "asan/asan_mapping.h"
#include "asan_device/asan_mailbox.h"

namespace __asan {

inline bool IsCopyPoison(u8 shadow) {
  return RoundDownTo(shadow, ASAN_SHADOW_GRANULARITY) == kPendingCopyMagic;
}

inline u8 WithoutCopyPoison(u8 shadow) {
  return IsCopyPoison(shadow) ? shadow - kPendingCopyMagic : shadow;
}

// Skips a granule that has usable bytes outside the range.
void AddCopyPoison(uptr beg, uptr end);
void LiftCopyPoison(uptr beg, uptr end);

// Like __asan_region_is_poisoned, but ignores the poison of pending copies.
uptr FindLastingPoison(uptr beg, uptr size);

}  // namespace __asan

#endif  // ASAN_COPY_SHADOW_H
