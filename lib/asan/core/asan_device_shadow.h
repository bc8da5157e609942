//===-- asan_device_shadow.h ------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Writes the shadow of device blocks. The caller must hold the allocator's
// lock, except for KernelsMayHavePoisoned(), which takes it.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_DEVICE_SHADOW_H
#define ASAN_DEVICE_SHADOW_H

#include "asan/asan_internal.h"
#include "sanitizer_common/sanitizer_device_block.h"

namespace __asan {

// Unpoisons the block, poisons its redzones, and enters it in the bounds table.
void PoisonLiveDeviceBlock(const DeviceBlock &block);

// Whether a kernel may have poisoned part of this range, which lies in one live
// block. This does not read the shadow.
bool KernelsMayHavePoisoned(uptr beg, uptr end);

}  // namespace __asan

#endif  // ASAN_DEVICE_SHADOW_H
