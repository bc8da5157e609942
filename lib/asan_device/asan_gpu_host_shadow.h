//===-- asan_gpu_host_shadow.h ----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Access to the host's ASan shadow, in the layout of x86-64 Linux. A GPU can
// reach it only with XNACK.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_GPU_HOST_SHADOW_H
#define ASAN_GPU_HOST_SHADOW_H

#include "asan_gpu_internal.h"

namespace __asan {

constexpr uptr kShadowOffset = 0x7fff8000;

GPU_INLINE u8 *HostShadowOf(uptr addr) {
  return reinterpret_cast<u8 *>(addr / kGranule + kShadowOffset);
}

// Whether the address lies in application memory, which has a shadow.
GPU_INLINE bool HasHostShadow(uptr addr) {
  constexpr uptr kEnd = uptr{1} << 47;
  return addr < kShadowOffset ||
         (addr >= kEnd / kGranule + kShadowOffset && addr < kEnd);
}

GPU_INLINE void FillHostShadow(uptr beg, uptr size, u8 value) {
  __builtin_memset(HostShadowOf(beg), value, size / kGranule);
}

}  // namespace __asan

#endif  // ASAN_GPU_HOST_SHADOW_H
