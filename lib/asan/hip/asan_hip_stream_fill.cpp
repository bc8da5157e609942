//===-- asan_hip_stream_fill.cpp ------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Fills the blocks of hipMallocAsync with device_malloc_fill_byte. The fill is
// queued in the stream, since earlier work may still use the block's memory.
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
  u64 stream_serial;
};

// A stream in which a fill was queued. The serial tells it from a later stream
// with the same handle.
struct FilledStream {
  uptr key;
  u64 serial;
};
}  // namespace

// From HIP 7 on, hipFree does not wait for the device. A fill that is still
// queued would then land in freed memory, so the free has to wait for it.
static RecordTable<Fill> fills;
static RecordTable<FilledStream> streams;
static u64 last_serial SANITIZER_GUARDED_BY(streams);
// How many threads are querying a fill's stream.
static atomic_uint32_t queries;
static constexpr u64 kTimeoutSeconds = 5;

void QueueFill(void *ptr, uptr size, HipStream stream, int byte) {
  if (LIKELY(byte < 0))
    return;
  stream = WithoutLegacyName(stream);
  if (const HipError error = real_hip::hipMemsetAsync(ptr, byte, size, stream))
    return WarnOfUnfilledBlock(ptr, "HIP", error);
  if (!HipIsAtLeast(7))
    return;
  const int device = DeviceOfStream(stream);
  const TableLock fills_lock(&fills), streams_lock(&streams);
  u64 &serial = streams.FindOrAdd(stream)->serial;
  if (!serial)
    serial = ++last_serial;
  *fills.FindOrAdd(ptr) = {reinterpret_cast<uptr>(ptr), stream, device, serial};
}

// Copies the record of the block's fill. On success it increments `queries`,
// which delays the stream's destruction, and the caller must decrement that.
static bool BeginQuery(uptr beg, Fill *fill) {
  const TableLock fills_lock(&fills), streams_lock(&streams);
  const Fill *record = fills.Find(beg);
  const FilledStream *stream = record ? streams.Find(record->stream) : nullptr;
  if (!stream || stream->serial != record->stream_serial)
    return false;
  *fill = *record;
  atomic_fetch_add(&queries, 1, memory_order_relaxed);
  return true;
}

static bool MayBeQueued(uptr beg) {
  ScopedCaptureGuard guard;
  Fill fill;
  if (!BeginQuery(beg, &fill))
    return false;
  const ScopedHipDevice device(fill.device);
  const bool is_busy = guard.AllowsCallAbout(fill.stream) &&
                       real_hip::hipStreamQuery(fill.stream) == kHipNotReady;
  atomic_fetch_sub(&queries, 1, memory_order_release);
  return is_busy;
}

// Returns false if `is_pending` still holds after kTimeoutSeconds.
template <class Predicate>
static bool AwaitEndOf(Predicate is_pending) {
  const u64 deadline = MonotonicNanoTime() + kTimeoutSeconds * 1000000000;
  while (is_pending()) {
    if (MonotonicNanoTime() > deadline)
      return false;
    internal_usleep(100);
  }
  return true;
}

void FinishFill(uptr beg, bool is_in_stream_order) {
  if (LIKELY(fills.IsEmpty()))
    return;
  if (!is_in_stream_order && !AwaitEndOf([&] { return MayBeQueued(beg); }))
    Report(
        "WARNING: %s: the free of %p has waited %llu s for the stream that "
        "fills the block (device_malloc_fill_byte), and goes ahead\n",
        SanitizerToolName, reinterpret_cast<void *>(beg), kTimeoutSeconds);
  const TableLock lock(&fills);
  fills.Erase(fills.Find(beg));
}

static void AwaitQueries() {
  if (UNLIKELY(atomic_load(&queries, memory_order_acquire)))
    AwaitEndOf([] { return atomic_load(&queries, memory_order_acquire); });
}

void ForgetFillsInStream(HipStream stream) {
  if (UNLIKELY(!streams.IsEmpty())) {
    const TableLock lock(&streams);
    streams.Erase(streams.Find(stream));
  }
  AwaitQueries();
}

void ForgetFillsOfDevice(int device) {
  {
    const TableLock lock(&fills);
    fills.EraseIf([&](const Fill *fill) { return fill->device == device; });
  }
  AwaitQueries();
}

}  // namespace __asan
