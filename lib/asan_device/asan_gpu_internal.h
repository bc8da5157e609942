//===-- asan_gpu_internal.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The macros, types and small helpers that all files of the device runtime use.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_GPU_INTERNAL_H
#define ASAN_GPU_INTERNAL_H

#include "asan_mailbox.h"

// The runtime is linked into every translation unit, so its functions are weak:
// with -fgpu-rdc, the linker sees several copies. The prefix __asan_ keeps them
// from being dropped before the instrumentation calls them.
#define GPU_INTERFACE \
  extern "C" __attribute__((weak, noinline, visibility("hidden")))
#define GPU_INLINE __attribute__((always_inline)) inline
#define GET_CALLER_PC() reinterpret_cast<uptr>(__builtin_return_address(0))

namespace __asan {

using u8 = unsigned char;
using s8 = signed char;
using u32 = MailboxU32;
using uptr = MailboxU64;

constexpr uptr kGranule = 8;
// These shadow values are the same as in the host's ASan.
constexpr u8 kStackRedzoneMagic = 0xf3;
constexpr u8 kUserPoisonMagic = 0xf7;
constexpr u8 kGlobalRedzoneMagic = 0xf9;
constexpr u8 kHeapRedzoneMagic = 0xfa;
constexpr u8 kHeapFreeMagic = 0xfd;

GPU_INLINE uptr RoundUpTo(uptr size, uptr boundary) {
  return (size + boundary - 1) & ~(boundary - 1);
}

GPU_INLINE uptr Min(uptr a, uptr b) { return a < b ? a : b; }

// The end saturates, so that a range whose size wraps around still runs into a
// redzone.
GPU_INLINE uptr EndOf(uptr beg, uptr size) {
  return beg + size < beg ? ~uptr{0} : beg + size;
}

// Whether a flat address is in shared memory (LDS) or per-thread memory
// (scratch).
GPU_INLINE bool IsLocal(uptr addr) {
  using FlatPointer = const __attribute__((address_space(0))) void *;
  const auto ptr = reinterpret_cast<FlatPointer>(addr);
  return __builtin_amdgcn_is_shared(ptr) || __builtin_amdgcn_is_private(ptr);
}

}  // namespace __asan

// Reports an error for the active lanes. Ends the wave, unless the program may
// go on after the error.
extern "C" __attribute__((visibility("hidden"))) void __asan_gpu_report(
    __asan::uptr pc, __asan::uptr addr, __asan::uptr size,
    __asan::KernelErrorKind kind, bool is_fatal);

#endif  // ASAN_GPU_INTERNAL_H
