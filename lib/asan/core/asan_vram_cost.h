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

// What redzones add to each of many equal blocks.
struct PaddingCost {
  uptr bytes;
  // The same if that is much more than their own size, and otherwise 0. With
  // any redzone, for example, only one block of 1 MiB fits into a chunk.
  uptr wasted_bytes;
};
PaddingCost CostOfPadding(const DeviceBlock &block);
PaddingCost CostOfLivePadding(DeviceId device);

// Of all devices, live or quarantined.
uptr GuardedBlockCount();

}  // namespace __asan

#endif  // ASAN_VRAM_COST_H
