//===-- asan_stream_marker.cpp --------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Marks a point in one of the program's streams.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_stream_marker.h"

#include "asan/core/asan_hip_calls.h"

namespace __asan {

namespace {
// In other modes, HIP 7 takes a query during a capture for a mistake, and
// invalidates the capture.
class ScopedRelaxedCapture {
 public:
  ScopedRelaxedCapture() {
    real_hip::hipThreadExchangeStreamCaptureMode(&mode_);
  }
  ~ScopedRelaxedCapture() {
    real_hip::hipThreadExchangeStreamCaptureMode(&mode_);
  }
  ScopedRelaxedCapture(const ScopedRelaxedCapture &) = delete;
  ScopedRelaxedCapture &operator=(const ScopedRelaxedCapture &) = delete;

 private:
  u32 mode_ = kHipCaptureModeRelaxed;
};
}  // namespace

HipEvent MarkStream(HipStream stream) {
  // An event serves only the device that was current when it was made.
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
  const ScopedRelaxedCapture relaxed;
  return real_hip::hipEventQuery(marker) != kHipNotReady;
}

void DropMarker(HipEvent marker) { real_hip::hipEventDestroy(marker); }

}  // namespace __asan
