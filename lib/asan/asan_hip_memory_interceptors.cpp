//===-- asan_hip_memory_interceptors.cpp ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Intercepts HIP's plain allocation calls, for device and for host memory.
//
//===----------------------------------------------------------------------===//

#include "asan/asan_hip_blocks.h"

using namespace __asan;

struct HipExtent {
  uptr width, height, depth;
};

// `ptr` is where `allocate` leaves the address.
template <class RealCall>
static HipError Allocate(ScopedHipCall &call, HipOrigin origin,
                         void *const *ptr, RealCall allocate) {
  BufferedStackTrace stack;
  call.UnwindInto(&stack);
  call.set_allocates();
  const HipError error = allocate();
  if (error == kHipSuccess && ptr && *ptr)
    ClaimHipBlock(call, *ptr, origin);
  return error;
}

#define ALLOCATE(name, origin, ptr, ...)         \
  HIP_INTERCEPTOR_ENTER(name, ptr, __VA_ARGS__); \
  return Allocate(call, HipOrigin::origin, ptr,  \
                  [&] { return REAL_HIP(name)(ptr, __VA_ARGS__); })

HIP_INTERCEPTOR(hipMalloc, void **ptr, uptr size) {
  ALLOCATE(hipMalloc, kDevice, ptr, size);
}

HIP_INTERCEPTOR(hipExtMallocWithFlags, void **ptr, uptr size, u32 flags) {
  ALLOCATE(hipExtMallocWithFlags, kDevice, ptr, size, flags);
}

HIP_INTERCEPTOR(hipMallocPitch, void **ptr, uptr *pitch, uptr width,
                uptr height) {
  ALLOCATE(hipMallocPitch, kDevice, ptr, pitch, width, height);
}

HIP_INTERCEPTOR(hipMemAllocPitch, void **ptr, uptr *pitch, uptr width,
                uptr height, u32 element_size) {
  ALLOCATE(hipMemAllocPitch, kDevice, ptr, pitch, width, height, element_size);
}

// The address is the first member of the hipPitchedPtr that `ptr` points to.
HIP_INTERCEPTOR(hipMalloc3D, void **ptr, HipExtent extent) {
  ALLOCATE(hipMalloc3D, kDevice, ptr, extent);
}

HIP_INTERCEPTOR(hipHostMalloc, void **ptr, uptr size, u32 flags) {
  ALLOCATE(hipHostMalloc, kHost, ptr, size, flags);
}

HIP_INTERCEPTOR(hipHostAlloc, void **ptr, uptr size, u32 flags) {
  ALLOCATE(hipHostAlloc, kHost, ptr, size, flags);
}

HIP_INTERCEPTOR(hipMallocHost, void **ptr, uptr size) {
  ALLOCATE(hipMallocHost, kHost, ptr, size);
}

HIP_INTERCEPTOR(hipMemAllocHost, void **ptr, uptr size) {
  ALLOCATE(hipMemAllocHost, kHost, ptr, size);
}
