//===-- asan_stream_id.cpp ------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Gives each HIP stream an identifier, and a name for reports. Handles are not
// enough, since one handle stands for the null stream of every device, and one
// for every per-thread stream.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_stream_id.h"

#include "asan/asan_thread.h"
#include "asan/core/asan_hip_calls.h"

namespace __asan {

static constexpr u64 kIsImplicit = u64{1} << 63, kIsPerThread = u64{1} << 62;
static constexpr u64 kIsCapture = u64{1} << 61;
static constexpr u64 kDeviceShift = 32;

StreamId IdentifyStream(HipStream stream, int current_device, u32 tid) {
  const u64 implicit = kIsImplicit | u64{static_cast<u8>(current_device)}
                                         << kDeviceShift;
  if (!WithoutLegacyName(stream))
    return StreamId{implicit};
  if (stream == PerThreadStream(nullptr))
    return StreamId{implicit | kIsPerThread | tid};
  return StreamId{reinterpret_cast<uptr>(stream)};
}

StreamId IdentifyStream(HipStream stream) {
  return IdentifyStream(stream, CurrentHipDevice(), GetCurrentTidOrInvalid());
}

StreamId CaptureOf(StreamId stream) {
  return StreamId{static_cast<u64>(stream) | kIsCapture};
}

void AppendStreamName(StreamId stream, InternalScopedString *text) {
  if (static_cast<u64>(stream) & kIsCapture)
    text->Append("a capture of ");
  const u64 id = static_cast<u64>(stream) & ~kIsCapture;
  if (!(id & kIsImplicit))
    return text->AppendF("stream %p", reinterpret_cast<void *>(id));
  if (id & kIsPerThread)
    text->AppendF("thread T%d's own stream", static_cast<int>(id));
  else
    text->Append("the null stream");
  text->AppendF(" of HIP device %d", static_cast<u8>(id >> kDeviceShift));
}

}  // namespace __asan
