//===-- asan_stream_marker.h ------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Marks a point in one of the program's streams, with an event of our own.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_STREAM_MARKER_H
#define ASAN_STREAM_MARKER_H

#include "asan/core/asan_hip_types.h"

namespace __asan {

// Null if HIP refuses, or the stream is being captured.
HipEvent MarkStream(HipStream stream);

// Whether the stream has reached the marker. Never waits. An error counts as
// reached, since the stream then runs no more work. The caller needs a
// ScopedCaptureGuard: HIP invalidates a capture if it is asked about an event
// of the same stream, even one from before the capture began.
bool StreamHasPassed(HipEvent marker);

// The stream need not have reached the marker.
void DropMarker(HipEvent marker);

}  // namespace __asan

#endif  // ASAN_STREAM_MARKER_H
