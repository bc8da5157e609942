//===-- asan_bounds_malloc.h ------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Included in every HIP compilation with bounds checks. It defines the
// functions that clang's device-side malloc and free call. Our device runtime
// cannot define them: clang links only the parts of ROCm's libraries that the
// source refers to, and does so before the compiler pass runs.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_BOUNDS_MALLOC_H
#define ASAN_BOUNDS_MALLOC_H

#if defined(__HIP_DEVICE_COMPILE__) && defined(__cplusplus)
#  pragma clang system_header
#  define __ASAN_DEVICE extern "C" __attribute__((device))
#  define __ASAN_U64 unsigned long long

__ASAN_DEVICE __ASAN_U64 __ockl_dm_alloc(__ASAN_U64);
__ASAN_DEVICE void __ockl_dm_dealloc(__ASAN_U64);
__ASAN_DEVICE __ASAN_U64 __asan_bounds_block_size(__ASAN_U64);
__ASAN_DEVICE __ASAN_U64 __asan_bounds_malloc(__ASAN_U64, __ASAN_U64,
                                              __ASAN_U64);
__ASAN_DEVICE __ASAN_U64 __asan_bounds_free(__ASAN_U64, __ASAN_U64);

__ASAN_DEVICE __attribute__((no_sanitize("address"))) inline __ASAN_U64
__asan_malloc_impl(__ASAN_U64 __size, __ASAN_U64 __pc) {
  const __ASAN_U64 __block_size = __asan_bounds_block_size(__size);
  return __block_size
             ? __asan_bounds_malloc(__ockl_dm_alloc(__block_size), __size, __pc)
             : 0;
}

__ASAN_DEVICE __attribute__((no_sanitize("address"))) inline void
__asan_free_impl(__ASAN_U64 __address, __ASAN_U64 __pc) {
  if (const __ASAN_U64 __block = __asan_bounds_free(__address, __pc))
    __ockl_dm_dealloc(__block);
}

#  undef __ASAN_DEVICE
#  undef __ASAN_U64
#endif

#endif  // ASAN_BOUNDS_MALLOC_H
