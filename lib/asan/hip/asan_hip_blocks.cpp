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
#include "asan/core/asan_block_states.h"
#include "asan/core/asan_hip_calls.h"

namespace __asan {

void ClaimHipBlock(const void *ptr, HipOrigin origin, HipStream stream) {
  SetBlockOrigin(reinterpret_cast<uptr>(ptr), origin,
                 stream ? DeviceOfStream(stream) : CurrentHipDevice());
  PlantCanaries(ptr);
}

}  // namespace __asan
