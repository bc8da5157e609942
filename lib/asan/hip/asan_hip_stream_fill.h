//===-- asan_hip_stream_fill.h ----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Fills the blocks of hipMallocAsync with device_malloc_fill_byte. That is done
// in stream order, since queued work may still use such a block's memory.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_STREAM_FILL_H
#define ASAN_HIP_STREAM_FILL_H

#include "asan/core/asan_hip_types.h"

namespace __asan {

// Call these with no lock held.

// `stream` is not being captured. A `byte` of -1 does nothing.
void QueueFill(void *ptr, uptr size, HipStream stream, int byte);

// Before a free. `is_in_stream_order` for that of hipFreeAsync.
void FinishFill(uptr beg, bool is_in_stream_order);

// Before streams are destroyed, which waits for their work.
void ForgetFillsInStream(HipStream stream);
void ForgetFillsOfDevice(int device);

}  // namespace __asan

#endif  // ASAN_HIP_STREAM_FILL_H
