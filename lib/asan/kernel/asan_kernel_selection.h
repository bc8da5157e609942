//===-- asan_kernel_selection.h ---------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Follows the launches for skip_launches, and warns if that or check_kernels
// has left nothing to check. Checks that are left out still run, but are
// silent.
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

// Call it once for each of the application's launches, before the GPU gets it.
// `place` is given if the launch's packet is already in its queue.
bool SkipsLaunch(bool is_suppressed, QueuePlace place = {});

// All queues count, also those of ROCm's own.
void AddQueueForSkipping(const HsaQueue *queue);
void RemoveQueueForSkipping(const HsaQueue *queue);
void ForgetQueuesForSkipping();

}  // namespace __asan

#endif  // ASAN_KERNEL_SELECTION_H
