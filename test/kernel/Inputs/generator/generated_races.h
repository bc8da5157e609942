// What the kernels of races.py call.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "../kernel_test.h"

#include <cstdint>

using Quad = uint32_t __attribute__((ext_vector_type(4)));

__device__ inline int flatWorkItem() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

// Lets the other waves get ahead of those in the mask. The optimizer can neither
// move an access to the array past it, nor drop one.
__device__ inline void dawdle(int slowWaves, Quad *array) {
  if (slowWaves >> flatWorkItem() / warpSize & 1)
    for (int nap = 0; nap < 4; ++nap)
      __builtin_amdgcn_s_sleep(1);
  __asm__ volatile("" : : "v"(array) : "memory");
}

template <typename T> __device__ __attribute__((noinline)) T *opaque(T *to) {
  __asm__("" : "+v"(to));
  return to;
}

__device__ __attribute__((noinline)) inline void calledBarrier() {
  __syncthreads();
}

template <typename T> __device__ T filled(uint8_t byte) {
  T value;
  __builtin_memset(&value, byte, sizeof value);
  return value;
}

__device__ inline unsigned digest(uint64_t value) {
  return value + (value >> 32);
}
__device__ inline unsigned digest(uint32_t value) { return value; }
__device__ inline unsigned digest(uint16_t value) { return value; }
__device__ inline unsigned digest(uint8_t value) { return value; }
__device__ inline unsigned digest(Quad value) {
  return value.x + value.y + value.z + value.w;
}

template <typename Kernel>
void launch(const char *name, Kernel kernel, dim3 shape, size_t dynamicSize,
            const char *slowWaves) {
  static auto *sums = onDevice<unsigned>(1024);
  kernel<<<1, shape, dynamicSize>>>(sums, std::strtol(slowWaves, nullptr, 0),
                                    1);
  finish();
  std::fprintf(stderr, "ran %s\n", name);
}
