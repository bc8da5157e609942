//===-- asan_shared_shadow_pools.h ------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Makes the pools of asan_shared_shadow_layout.h, in VRAM. They end with the
// HSA runtime's lifetime. Call these with no lock held.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_SHARED_SHADOW_POOLS_H
#define ASAN_SHARED_SHADOW_POOLS_H

#include "asan/asan_internal.h"
#include "asan_device/asan_shared_shadow_layout.h"
#include "sanitizer_common/sanitizer_device_block.h"

namespace __asan {

// Makes the pool unless there is one. It is empty if memory has run out. `mode`
// is an index into kSharedShadowModes.
SharedShadowPool OpenSharedShadowPool(DeviceId device, uptr mode);

// Before the HSA runtime shuts down.
void CloseSharedShadowPools();
// After it has, or in a forked child.
void ForgetSharedShadowPools();

}  // namespace __asan

#endif  // ASAN_SHARED_SHADOW_POOLS_H
