//===-- asan_hip_null_stream.cpp ------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Tracks whether kernels may still be running in each device's null stream, by
// comparing its last launch with the point that it is known to have reached.
//
//===----------------------------------------------------------------------===//

#include "asan/hip/asan_hip_null_stream.h"

#include "asan/core/asan_hip_calls.h"
#include "sanitizer_common/sanitizer_atomic.h"
#include "sanitizer_common/sanitizer_device_block.h"

namespace __asan {

static atomic_uint64_t last_launch[kDeviceIdCount], passed[kDeviceIdCount];

static void Raise(atomic_uint64_t *moment, u64 to) {
  u64 seen = atomic_load_relaxed(moment);
  while (seen < to && !atomic_compare_exchange_weak(moment, &seen, to,
                                                    memory_order_relaxed)) {
  }
}

void NoteNullStreamLaunch(int device, u64 number) {
  Raise(&last_launch[static_cast<DeviceId>(device)], number);
}

void NoteNullStreamHasPassed(int device, u64 count) {
  Raise(&passed[static_cast<DeviceId>(device)], count);
}

bool NullStreamHasPassed(int device, u64 count) {
  return atomic_load_relaxed(&passed[static_cast<DeviceId>(device)]) >= count;
}

u64 NullStreamLaunchAhead(HipStream stream, int device) {
  const u64 launch =
      atomic_load_relaxed(&last_launch[static_cast<DeviceId>(device)]);
  if (NullStreamHasPassed(device, launch) || !WithoutLegacyName(stream))
    return 0;
  u32 stream_flags = 0;
  if (stream != PerThreadStream(nullptr))
    real_hip::hipStreamGetFlags(stream, &stream_flags);
  return stream_flags & kHipStreamNonBlocking ? 0 : launch;
}

}  // namespace __asan
