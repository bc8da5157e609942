//===-- asan_shared_shadow_pools.h ------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Allocates the VRAM pools that hold the shadow of shared memory, as laid out
// in asan_shared_shadow_layout.h. They last until the HSA runtime shuts down.
// Call these with no lock held.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_SHARED_SHADOW_POOLS_H
#define ASAN_SHARED_SHADOW_POOLS_H

#include "asan/asan_internal.h"
#include "asan_device/asan_shared_shadow_layout.h"
#include "sanitizer_common/sanitizer_device_block.h"

namespace __asan {

// Returns the device's pool, and allocates it if needed. The pool is empty if
// memory has run out. `mode` is an index into kSharedShadowModes.
SharedShadowPool OpenSharedShadowPool(DeviceId device, uptr mode);

// Call this before the HSA runtime shuts down.
void CloseSharedShadowPools();
// Call this after the runtime has shut down, or in a forked child.
void ForgetSharedShadowPools();

}  // namespace __asan

#endif  // ASAN_SHARED_SHADOW_POOLS_H
