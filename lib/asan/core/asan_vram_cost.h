//===-- asan_vram_cost.h ----------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Counts how much VRAM the redzones and the quarantine take from each device.
//
//===----------------------------------------------------------------------===//
#ifndef ASAN_VRAM_COST_H
#define ASAN_VRAM_COST_H

#include "sanitizer_common/sanitizer_device_block.h"

namespace __asan {

using __sanitizer::DeviceBlock;

// Call these under the allocator's lock, with 1 when the block enters the state
// and with -1 when it leaves it. The other functions need no lock.
void CountLiveBlock(const DeviceBlock &block, sptr change);
void CountQuarantinedBlock(const DeviceBlock &block, sptr change);

// How much more memory the device would have if its quarantine were empty.
uptr BytesHeldByQuarantine(DeviceId device);

// The VRAM that redzones add to a block, assuming that many blocks of the same
// size are packed together.
struct PaddingCost {
  uptr bytes;
  // Equal to `bytes` if that is much more than the redzones' own size, and
  // otherwise 0. For example, with any redzone only one block of 1 MiB fits
  // into one of ROCr's 2 MiB chunks.
  uptr wasted_bytes;
};
PaddingCost CostOfPadding(const DeviceBlock &block);
PaddingCost CostOfLivePadding(DeviceId device);
// The most that the redzones of live blocks may take.
uptr RedzoneBudget(DeviceId device);

// The number of live and quarantined blocks with guard pages, on all devices.
uptr GuardedBlockCount();

}  // namespace __asan

#endif  // ASAN_VRAM_COST_H
