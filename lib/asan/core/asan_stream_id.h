//===-- asan_stream_id.h ----------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Gives each HIP stream an identifier, and a name for reports.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_STREAM_ID_H
#define ASAN_STREAM_ID_H

#include "asan/core/asan_hip_types.h"
#include "sanitizer_common/sanitizer_common.h"

namespace __asan {

StreamId IdentifyStream(HipStream stream);
// For a caller that knows the thread's current device. It makes no HIP call.
StreamId IdentifyStream(HipStream stream, int current_device, u32 tid);

// An identifier for the work that was captured from the stream. That work is
// not ordered with the work that the stream runs itself.
StreamId CaptureOf(StreamId stream);

// Appends a name such as "stream 0x1234" or "the null stream of HIP device 0".
void AppendStreamName(StreamId stream, InternalScopedString *text);

}  // namespace __asan

#endif  // ASAN_STREAM_ID_H
