//===-- asan_gpu_checks.cpp -----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The functions that clang's own instrumentation calls for loads, stores and
// memory intrinsics.
//
//===----------------------------------------------------------------------===//

#include "asan_gpu_shadow.h"

using namespace __asan;

// This is not inlined, to save compile time: every translation unit compiles
// the runtime.
GPU_INTERFACE void __asan_gpu_check(uptr pc, uptr addr, uptr size,
                                    KernelErrorKind kind, bool is_fatal) {
  if (__builtin_expect(FindPoison(addr, size) != 0, false))
    __asan_gpu_report(pc, addr, size, kind, is_fatal);
}

#define FIXED_SIZE(access, size, suffix, kind, is_fatal)               \
  GPU_INTERFACE void __asan_report_##access##size##suffix(uptr addr) { \
    __asan_gpu_report(GET_CALLER_PC(), addr, size, kind, is_fatal);    \
  }                                                                    \
  GPU_INTERFACE void __asan_##access##size##suffix(uptr addr) {        \
    __asan_gpu_check(GET_CALLER_PC(), addr, size, kind, is_fatal);     \
  }

#define ALL_SIZES(access, suffix, kind, is_fatal)                       \
  FIXED_SIZE(access, 1, suffix, kind, is_fatal)                         \
  FIXED_SIZE(access, 2, suffix, kind, is_fatal)                         \
  FIXED_SIZE(access, 4, suffix, kind, is_fatal)                         \
  FIXED_SIZE(access, 8, suffix, kind, is_fatal)                         \
  FIXED_SIZE(access, 16, suffix, kind, is_fatal)                        \
  GPU_INTERFACE void __asan_report_##access##_n##suffix(uptr addr,      \
                                                        uptr size) {    \
    __asan_gpu_report(GET_CALLER_PC(), addr, size, kind, is_fatal);     \
  }                                                                     \
  GPU_INTERFACE void __asan_##access##N##suffix(uptr addr, uptr size) { \
    __asan_gpu_check(GET_CALLER_PC(), addr, size, kind, is_fatal);      \
  }

ALL_SIZES(load, , kKernelRead, true)
ALL_SIZES(store, , kKernelWrite, true)
ALL_SIZES(load, _noabort, kKernelRead, false)
ALL_SIZES(store, _noabort, kKernelWrite, false)

// As on the host, halt_on_error alone decides whether the program goes on after
// an error in a memory intrinsic.
static GPU_INLINE void CheckRange(uptr pc, const void *ptr, uptr size,
                                  KernelErrorKind kind) {
  __asan_gpu_check(pc, reinterpret_cast<uptr>(ptr), size, kind, false);
}

GPU_INTERFACE void *__asan_memcpy(void *to, const void *from, uptr size) {
  CheckRange(GET_CALLER_PC(), from, size, kKernelRead);
  CheckRange(GET_CALLER_PC(), to, size, kKernelWrite);
  return __builtin_memcpy(to, from, size);
}

GPU_INTERFACE void *__asan_memmove(void *to, const void *from, uptr size) {
  CheckRange(GET_CALLER_PC(), from, size, kKernelRead);
  CheckRange(GET_CALLER_PC(), to, size, kKernelWrite);
  return __builtin_memmove(to, from, size);
}

GPU_INTERFACE void *__asan_memset(void *to, int value, uptr size) {
  CheckRange(GET_CALLER_PC(), to, size, kKernelWrite);
  return __builtin_memset(to, value, size);
}

// Stubs for the checks that only the host makes: of stacks, the order of
// initializers, pointer pairs and array cookies.
GPU_INTERFACE void __asan_init() {}
GPU_INTERFACE void __asan_version_mismatch_check_v8() {}
GPU_INTERFACE void __asan_handle_no_return() {}
GPU_INTERFACE void __asan_before_dynamic_init(uptr) {}
GPU_INTERFACE void __asan_after_dynamic_init() {}
GPU_INTERFACE void __sanitizer_ptr_cmp(uptr, uptr) {}
GPU_INTERFACE void __sanitizer_ptr_sub(uptr, uptr) {}
GPU_INTERFACE void __asan_poison_cxx_array_cookie(uptr *) {}
GPU_INTERFACE uptr __asan_load_cxx_array_cookie(uptr *cookie) {
  return *cookie;
}
