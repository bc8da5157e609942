//===-- asan_kernel_dispatches.h --------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Counts the kernels that the application, or OpenMP's library, dispatches
// through HSA. Such a launch is a plain store into a queue, so the queue's new
// packets are read when its doorbell is rung.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_KERNEL_DISPATCHES_H
#define ASAN_KERNEL_DISPATCHES_H

#include "asan/asan_internal.h"
#include "sanitizer_common/sanitizer_hsa_types.h"

namespace __asan {

void AddApplicationQueue(const HsaQueue *queue);
// Call this before a queue is destroyed. It accepts any queue, and null.
void RemoveApplicationQueue(const HsaQueue *queue);
void ForgetApplicationQueues();

// Call this before a store to any signal. It costs one load while the
// application has no queue of its own.
void CountDispatchesIfDoorbell(HsaHandle signal);

}  // namespace __asan

#endif  // ASAN_KERNEL_DISPATCHES_H
