// Resets a GPU while other threads use theirs.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "memory.h"

inline void releaseAll(Worker &w, bool leaveDeviceBlocks) {
  destroyGraph(w);
  for (Block &block : w.blocks) {
    if (!block.begin)
      continue;
    noteBytes(w, block);
    if (leaveDeviceBlocks && block.kind == Kind::Device)
      block = {};
    else
      release(w, block);
  }
  closeStreams(w);
}

// The reset frees the streams and device blocks that are left.
inline void resetGpus(Worker &w) {
  releaseAll(w, /*leaveDeviceBlocks=*/true);
  destroyPools(w);
  for (const int gpu : w.role.gpus) {
    selectGpu(w, gpu);
    const auto turn = takePoolTurn();
    MUST(w, hipDeviceReset());
    spareStreams.forget(gpu);
  }
  openStreams(w);
}
