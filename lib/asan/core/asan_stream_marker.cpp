//===-- asan_stream_marker.cpp --------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Records an event of our own in one of the program's streams, to learn later
// whether the stream has reached that point.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_stream_marker.h"

#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_open_captures.h"

namespace __asan {

HipEvent MarkStream(HipStream stream) {
  ScopedCaptureGuard guard;
  if (!guard.AllowsCallAbout(stream))
    return nullptr;
  // An event works only on the device that was current when it was created.
  const ScopedHipDevice current(DeviceOfStream(stream));
  HipEvent marker = nullptr;
  if (real_hip::hipEventCreate(&marker) != kHipSuccess)
    return nullptr;
  if (real_hip::hipEventRecord(marker, WithoutLegacyName(stream)) ==
      kHipSuccess)
    return marker;
  DropMarker(marker);
  return nullptr;
}

bool StreamHasPassed(HipEvent marker) {
  return real_hip::hipEventQuery(marker) != kHipNotReady;
}

void DropMarker(HipEvent marker) { real_hip::hipEventDestroy(marker); }

}  // namespace __asan
