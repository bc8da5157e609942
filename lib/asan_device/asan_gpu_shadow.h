//===-- asan_gpu_shadow.h ---------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reads and writes the shadow on the GPU. Clang's own checks use the host's
// shadow, and the bounds checks use the one in asan_bounds_shadow.h.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_GPU_SHADOW_H
#define ASAN_GPU_SHADOW_H

#ifdef ASAN_GPU_BOUNDS
#  include "asan_bounds_shadow.h"
#else
#  include "asan_gpu_host_shadow.h"

namespace __asan {

GPU_INLINE bool HasShadow(uptr addr) { return !IsLocal(addr); }

GPU_INLINE u8 GetShadow(uptr addr) { return *HostShadowOf(addr); }

// `beg` and `size` are multiples of the granule.
GPU_INLINE void FillShadow(uptr beg, uptr size, u8 value) {
  FillHostShadow(beg, size, value);
}

GPU_INLINE void AfterPoisoning() {}

}  // namespace __asan
#endif

namespace __asan {

GPU_INLINE void SetShadow(uptr addr, u8 value) {
  FillShadow(addr & ~(kGranule - 1), kGranule, value);
}

// Poisons what lies between an object's `size` and its `padded_size`.
GPU_INLINE void PoisonTail(uptr beg, uptr size, uptr padded_size, u8 value) {
  const uptr whole = RoundUpTo(size, kGranule);
  if (size != whole)
    SetShadow(beg + size, size % kGranule);
  FillShadow(beg + whole, padded_size - whole, value);
}

// The first poisoned byte of the range, or 0.
GPU_INLINE uptr FindPoison(uptr beg, uptr size) {
  if (!size || !HasShadow(beg))
    return 0;
  const uptr end = EndOf(beg, size);
  for (uptr granule = beg & ~(kGranule - 1); granule < end;
       granule += kGranule) {
    const u8 found = GetShadow(granule);
    const s8 shadow = static_cast<s8>(
        (found & ~(kGranule - 1)) == kPendingCopyMagic ? found % kGranule
                                                       : found);
    if (!shadow)
      continue;
    const uptr bad = granule + (shadow > 0 ? shadow : 0);
    if (bad < end)
      return bad < beg ? beg : bad;
  }
  return 0;
}

// The shadow byte that says why the byte is bad, or 0.
GPU_INLINE u8 ReasonForPoison(uptr bad_byte) {
  const u8 shadow = HasShadow(bad_byte) ? GetShadow(bad_byte) : 0;
  return shadow && shadow < kGranule ? GetShadow(bad_byte + kGranule) : shadow;
}

}  // namespace __asan

#endif  // ASAN_GPU_SHADOW_H
