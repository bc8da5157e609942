//===-- asan_hip_blocks.cpp -----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Tells the application's HIP blocks from HIP's internal buffers.
//
//===----------------------------------------------------------------------===//

#include "asan/hip/asan_hip_blocks.h"

#include "asan/check/asan_canary.h"

namespace __asan {

void ClaimHipBlock(const ScopedHipCall &, const void *ptr, HipOrigin origin) {
  const uptr addr = reinterpret_cast<uptr>(ptr);
  GetDeviceAllocator().WithBooks([&](auto &books) {
    DeviceBlock *block = books.Find(addr);
    if (!block || block->beg != addr || block->state != DeviceBlock::kLive)
      return;
    // A pool's mapping may hold several blocks.
    if (origin != HipOrigin::kPool ||
        KindOf(*block) != DeviceBlockKind::kMapping)
      block->tool_origin = static_cast<u8>(origin);
  });
  PlantCanaries(ptr);
}

}  // namespace __asan
