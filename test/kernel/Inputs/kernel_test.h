// What the tests of kernel reports share.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "test_program.h"

#include <hip/hip_runtime.h>

template <typename T = int> T *onDevice(size_t count) {
  void *block = nullptr;
  EXPECT_OK(hipMalloc(&block, count * sizeof(T)));
  return static_cast<T *>(block);
}

template <typename T = int> T *pinned(size_t count) {
  void *block = nullptr;
  EXPECT_OK(hipHostMalloc(&block, count * sizeof(T), hipHostMallocCoherent));
  return static_cast<T *>(std::memset(block, 0, count * sizeof(T)));
}

inline void finish() {
  EXPECT_OK(hipGetLastError());
  EXPECT_OK(hipDeviceSynchronize());
}

inline void say(const char *text) { std::fprintf(stderr, "%s\n", text); }
