//===-- asan_gpu_internal.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What the files of the GPU's runtime share.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_GPU_INTERNAL_H
#define ASAN_GPU_INTERNAL_H

#include "asan_mailbox.h"

// Clang links the runtime into every translation unit, so with -fgpu-rdc its
// symbols meet their copies. The prefix __asan_ keeps them from being dropped
// before the instrumentation calls them.
#define GPU_INTERFACE \
  extern "C" __attribute__((weak, noinline, visibility("hidden")))
#define GPU_INLINE __attribute__((always_inline)) inline
#define GET_CALLER_PC() reinterpret_cast<uptr>(__builtin_return_address(0))

namespace __asan {

using u8 = unsigned char;
using s8 = signed char;
using u32 = MailboxU32;
using uptr = MailboxU64;

// x86-64 Linux, whose shadow the GPU reaches through XNACK.
constexpr uptr kGranule = 8;
constexpr uptr kShadowOffset = 0x7fff8000;
constexpr u8 kUserPoisonMagic = 0xf7;
constexpr u8 kGlobalRedzoneMagic = 0xf9;

GPU_INLINE uptr RoundUpTo(uptr size, uptr boundary) {
  return (size + boundary - 1) & ~(boundary - 1);
}

GPU_INLINE u8 *ShadowOf(uptr addr) {
  return reinterpret_cast<u8 *>(addr / kGranule + kShadowOffset);
}

// LDS and scratch have none.
GPU_INLINE bool HasShadow(uptr addr) {
  using FlatPointer = const __attribute__((address_space(0))) void *;
  const auto ptr = reinterpret_cast<FlatPointer>(addr);
  return !__builtin_amdgcn_is_shared(ptr) && !__builtin_amdgcn_is_private(ptr);
}

// `beg` and `size` are multiples of the granule.
GPU_INLINE void FillShadow(uptr beg, uptr size, u8 value) {
  __builtin_memset(ShadowOf(beg), value, size / kGranule);
}

// Poisons what lies between an object's `size` and its `padded_size`.
GPU_INLINE void PoisonTail(uptr beg, uptr size, uptr padded_size, u8 value) {
  const uptr whole = RoundUpTo(size, kGranule);
  if (size != whole)
    *ShadowOf(beg + size) = size % kGranule;
  FillShadow(beg + whole, padded_size - whole, value);
}

// The first poisoned byte of the range, or 0.
GPU_INLINE uptr FindPoison(uptr beg, uptr size) {
  if (!size || !HasShadow(beg))
    return 0;
  // A size that wraps around runs into the block's redzone like any other.
  const uptr end = beg + size < beg ? ~uptr{0} : beg + size;
  for (uptr granule = beg & ~(kGranule - 1); granule < end;
       granule += kGranule) {
    const s8 shadow = static_cast<s8>(*ShadowOf(granule));
    if (!shadow)
      continue;
    const uptr bad = granule + (shadow > 0 ? shadow : 0);
    if (bad < end)
      return bad < beg ? beg : bad;
  }
  return 0;
}

// Precedes each block from device-side malloc.
struct HeapHeader {
  static constexpr uptr kLive = 0x4c49564548454150;
  static constexpr uptr kFreed = 0x4652454548454150;

  uptr size;
  uptr malloc_pc;
  uptr free_pc;
  uptr state;
};

// The header of the block that `addr` lies in or next to, if it is at most
// `reach` bytes back.
GPU_INLINE HeapHeader *FindHeapHeader(uptr addr, uptr reach) {
  const uptr start = addr & ~(kGranule - 1);
  uptr granule = start;
  while (*ShadowOf(granule) != kKernelHeapHeaderMagic) {
    if (!granule || start - granule >= reach)
      return nullptr;
    granule -= kGranule;
  }
  // A redzone lies between any two headers.
  while (*ShadowOf(granule - kGranule) == kKernelHeapHeaderMagic)
    granule -= kGranule;
  return reinterpret_cast<HeapHeader *>(granule);
}

}  // namespace __asan

// Reports for the active lanes. Ends the wave, unless the program may go on.
extern "C" __attribute__((visibility("hidden"))) void __asan_gpu_report(
    __asan::uptr pc, __asan::uptr addr, __asan::uptr size,
    __asan::KernelErrorKind kind, bool is_fatal);

#endif  // ASAN_GPU_INTERNAL_H
