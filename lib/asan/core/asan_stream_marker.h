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

// Null if HIP refuses.
HipEvent MarkStream(HipStream stream);

// Never waits. An error counts as passed, since the stream does no more then.
bool StreamHasPassed(HipEvent marker);

// The stream need not have passed it.
void DropMarker(HipEvent marker);

}  // namespace __asan

#endif  // ASAN_STREAM_MARKER_H
