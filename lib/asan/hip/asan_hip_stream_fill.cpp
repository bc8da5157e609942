//===-- asan_hip_stream_fill.cpp ------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Fills the blocks of hipMallocAsync with device_malloc_fill_byte. That is done
// in stream order, since queued work may still use such a block's memory.
//
//===----------------------------------------------------------------------===//

#include "asan/hip/asan_hip_stream_fill.h"

#include "asan/check/asan_block_fill.h"
#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_open_captures.h"
#include "asan/core/asan_table.h"

namespace __asan {

namespace {
struct Fill {
  uptr key;
  HipStream stream;
  int device;
};
}  // namespace

// From HIP 7 on, hipFree does not wait for the device. A fill that is still
// queued would then land in freed memory, so the free has to wait for it.
static RecordTable<Fill> fills;

void QueueFill(void *ptr, uptr size, HipStream stream) {
  if (LIKELY(!NewBlocksAreFilled()))
    return;
  stream = WithoutLegacyName(stream);
  if (const HipError error = real_hip::hipMemsetAsync(
          ptr, flags()->device_malloc_fill_byte, size, stream))
    return WarnOfUnfilledBlock(ptr, "HIP", error);
  if (!HipIsAtLeast(7))
    return;
  const Fill fill = {reinterpret_cast<uptr>(ptr), stream,
                     DeviceOfStream(stream)};
  const TableLock lock(&fills);
  *fills.FindOrAdd(ptr) = fill;
}

// A stream that has been destroyed gives another error.
static bool IsBusy(HipStream stream) {
  ScopedCaptureGuard guard;
  return guard.AllowsCallAbout(stream) &&
         real_hip::hipStreamQuery(stream) == kHipNotReady;
}

void FinishFill(uptr beg, bool is_in_stream_order) {
  constexpr u64 kTimeoutSeconds = 5;
  if (LIKELY(fills.IsEmpty()))
    return;
  Fill fill;
  {
    const TableLock lock(&fills);
    Fill *record = fills.Find(beg);
    if (!record)
      return;
    fill = *record;
    fills.Erase(record);
  }
  if (is_in_stream_order)
    return;
  const ScopedHipDevice device(fill.device);
  const u64 deadline = MonotonicNanoTime() + kTimeoutSeconds * 1000000000;
  while (IsBusy(fill.stream)) {
    if (MonotonicNanoTime() > deadline)
      return Report(
          "WARNING: %s: the free of %p has waited %llu s for the stream that "
          "fills the block (device_malloc_fill_byte), and goes ahead\n",
          SanitizerToolName, reinterpret_cast<void *>(beg), kTimeoutSeconds);
    internal_usleep(100);
  }
}

}  // namespace __asan
