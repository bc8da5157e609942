//===-- asan_kernel_selection.h ---------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Counts launches for skip_launches, and warns if that flag or check_kernels
// has left nothing to check. The checks of a kernel that is left out still run,
// but report nothing.
//
//===----------------------------------------------------------------------===//
#ifndef ASAN_KERNEL_SELECTION_H
#define ASAN_KERNEL_SELECTION_H

#include "asan/asan_internal.h"
#include "sanitizer_common/sanitizer_hsa_types.h"

namespace __asan {

void InitializeKernelSelection();

struct QueuePlace {
  const HsaQueue *queue;
  u64 packet_index;
};

// Returns whether skip_launches leaves this launch out. Call it once for each
// of the application's launches, before the GPU gets it. `place` is given if
// the launch's packet is already in its queue.
bool SkipsLaunch(QueuePlace place = {});

// The application uses a kernel that no pattern leaves out.
void NoteSelectedKernel();

// Call these for every queue, including those that ROCm creates for itself.
void AddQueueForSkipping(const HsaQueue *queue);
void RemoveQueueForSkipping(const HsaQueue *queue);
void ForgetQueuesForSkipping();

}  // namespace __asan

#endif  // ASAN_KERNEL_SELECTION_H
