//===-- asan_bounds_frames.h ------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Walks the list of BoundsFrames that checked functions keep on the GPU's
// stack, to find variables and to record stack traces.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_BOUNDS_FRAMES_H
#define ASAN_BOUNDS_FRAMES_H

#include "asan_bounds_layout.h"
#include "asan_gpu_internal.h"

#define GPU_PRIVATE __attribute__((address_space(5)))

namespace __asan {

GPU_INLINE const GPU_PRIVATE BoundsFrame *FrameAt(u32 address) {
  return __builtin_bit_cast(const GPU_PRIVATE BoundsFrame *, address);
}

// Calls `visit` with the begin, the size and the description of each variable.
template <class Visitor>
GPU_INLINE void ForEachVariable(u32 frame, Visitor visit) {
  for (; frame != BoundsFrame::kNone; frame = FrameAt(frame)->parent) {
    const auto *variable = reinterpret_cast<const GPU_PRIVATE BoundsVariable *>(
        FrameAt(frame) + 1);
    for (u32 left = FrameAt(frame)->variable_count; left; left--, variable++)
      visit(variable->begin, variable->size, variable->description);
  }
}

struct SharedVariable {
  uptr description;
  u32 begin, size;
};

// Finds the shared variable that holds `offset`, unless the compiler pass has
// already named it. If none is found, `variable` spans all of shared memory.
GPU_INLINE void FindSharedVariable(u32 frame, u32 offset, u32 shared_size,
                                   SharedVariable *variable) {
  if (variable->description)
    return;
  *variable = {0, 0, shared_size};
  ForEachVariable(frame, [&](uptr address, uptr length, uptr text) {
    const char storage = *reinterpret_cast<const char *>(text);
    if ((storage == kInSharedMemory || storage == kInDynamicSharedMemory) &&
        offset - static_cast<u32>(address) < length)
      *variable = {text, static_cast<u32>(address), static_cast<u32>(length)};
  });
}

GPU_INLINE void CopyStack(uptr pc, u32 frame, KernelStack *stack) {
  stack->return_addresses[0] = pc;
#pragma nounroll
  for (u32 depth = 1; depth < KernelStack::kDepth; depth++) {
    const bool has_ended = frame == BoundsFrame::kNone;
    stack->return_addresses[depth] =
        has_ended ? 0 : FrameAt(frame)->return_address;
    if (has_ended)
      break;
    frame = FrameAt(frame)->parent;
  }
}

}  // namespace __asan

#endif  // ASAN_BOUNDS_FRAMES_H
