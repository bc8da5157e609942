//===-- asan_hip_pool_usage.h -----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Counts the bytes that the application has taken from each pool whose requests
// are padded. HIP's own count would include the padding.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_POOL_USAGE_H
#define ASAN_HIP_POOL_USAGE_H

#include "asan/core/asan_hip_types.h"

namespace __asan {

// One allocation. `pool` is null if it is not counted.
struct PoolUse {
  uptr key;  // The application's pointer.
  uptr size;
  HipPool pool;
  int device;
};

void BeginPoolUse(const PoolUse &use);
// Call it before the real free, after which another thread may get `addr`.
PoolUse EndPoolUse(uptr addr);

// A reset destroys the device's pools.
void ForgetPoolUsageOfDevice(int device);

}  // namespace __asan

#endif  // ASAN_HIP_POOL_USAGE_H
