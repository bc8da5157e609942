//===-- asan_hip_stream_fill.h ----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Fills the blocks of hipMallocAsync with device_malloc_fill_byte. The fill is
// queued in the stream, since earlier work may still use the block's memory.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_STREAM_FILL_H
#define ASAN_HIP_STREAM_FILL_H

#include "asan/core/asan_hip_types.h"

namespace __asan {

// Call these with no lock held.

// `stream` must not be in a capture. If `byte` is -1, nothing is filled.
void QueueFill(void *ptr, uptr size, HipStream stream, int byte);

// Call it before a free. It waits a bounded time for the block's fill, unless
// the free is in stream order, as hipFreeAsync is.
void FinishFill(uptr beg, bool is_in_stream_order);

// Call these before a stream is destroyed or a device is reset. HIP then waits
// for the fills itself.
void ForgetFillsInStream(HipStream stream);
void ForgetFillsOfDevice(int device);

}  // namespace __asan

#endif  // ASAN_HIP_STREAM_FILL_H
