//===-- asan_open_captures.cpp --------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Tracks the program's open stream captures, and keeps our own HIP calls from
// invalidating them.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_open_captures.h"

#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_table.h"
#include "asan/core/asan_thread_context.h"

namespace __asan {

namespace {
struct CaptureRecord {
  uptr key;
  u64 number;
  int device;
};
}  // namespace

static RecordTable<CaptureRecord> captures;
static u64 last_capture_number SANITIZER_GUARDED_BY(captures);

// ScopedCaptureBegin and ScopedCaptureGuard each raise their own count before
// they read the other's, so at least one of them sees the other.
static atomic_uintptr_t begins_under_way;
static atomic_uintptr_t guards_under_way;

static bool WaitUntilZero(const atomic_uintptr_t &count) {
  constexpr u64 kTimeoutNanos = 1000000000;
  const u64 deadline = MonotonicNanoTime() + kTimeoutNanos;
  while (atomic_load(&count, memory_order_seq_cst)) {
    if (MonotonicNanoTime() > deadline) {
      VReport(1, "%s: gave up waiting for another thread's HIP call\n",
              SanitizerToolName);
      return false;
    }
    internal_sched_yield();
  }
  return true;
}

// Of the streams that have no handle, only the per-thread one can be captured.
static HipStream CapturedStream(HipStream stream) {
  return PerThreadStream(WithoutLegacyName(stream));
}

// A thread has a per-thread stream on each device. Its key is the address of
// the thread's context, with the device in the unused top bits.
static uptr KeyOf(HipStream stream) {
  if (stream != PerThreadStream(nullptr))
    return reinterpret_cast<uptr>(stream);
  return reinterpret_cast<uptr>(&ThisThread()) ^
         (static_cast<uptr>(CurrentHipDevice()) << 56);
}

static bool IsActivelyCaptured(HipStream stream) {
  u32 status = 0;
  u64 id;
  HipGraph graph;
  const HipGraphNode *nodes;
  uptr count;
  return real_hip::hipStreamGetCaptureInfo_v2(stream, &status, &id, &graph,
                                              &nodes, &count) == kHipSuccess &&
         status == kHipCaptureStatusActive;
}

bool AnyCaptureIsOpen() { return !captures.IsEmpty(); }

ScopedCaptureBegin::ScopedCaptureBegin() {
  atomic_fetch_add(&begins_under_way, 1, memory_order_seq_cst);
  WaitUntilZero(guards_under_way);
}

ScopedCaptureBegin::~ScopedCaptureBegin() {
  atomic_fetch_sub(&begins_under_way, 1, memory_order_release);
}

void ScopedCaptureBegin::NoteSuccess(HipStream stream) const {
  stream = CapturedStream(stream);
  const uptr key = KeyOf(stream);
  const int device = DeviceOfStream(stream);
  const TableLock lock(&captures);
  *captures.FindOrAdd(key) = {key, ++last_capture_number, device};
}

OpenCapture::OpenCapture(HipStream stream) : stream_(CapturedStream(stream)) {
  if (!AnyCaptureIsOpen())
    return;
  key_ = KeyOf(stream_);
  const TableLock lock(&captures);
  if (const CaptureRecord *record = captures.Find(key_))
    number_ = record->number;
}

void OpenCapture::Forget() const {
  if (!number_)
    return;
  const TableLock lock(&captures);
  CaptureRecord *record = captures.Find(key_);
  if (record && record->number == number_)
    captures.Erase(record);
}

void OpenCapture::ForgetUnlessActive() const {
  if (number_ && !IsActivelyCaptured(stream_))
    Forget();
}

void ForgetCapturesOfDevice(int device) {
  const TableLock lock(&captures);
  captures.EraseIf(
      [&](const CaptureRecord *record) { return record->device == device; });
}

ScopedCaptureGuard::ScopedCaptureGuard() {
  constexpr int kMaxAttempts = 100;
  for (int attempt = 1;; attempt++) {
    atomic_fetch_add(&guards_under_way, 1, memory_order_seq_cst);
    holds_off_captures_ = !atomic_load(&begins_under_way, memory_order_seq_cst);
    if (LIKELY(holds_off_captures_))
      return;
    // Let the capture begin first, since that thread may be waiting for this
    // guard.
    atomic_fetch_sub(&guards_under_way, 1, memory_order_release);
    if (attempt == kMaxAttempts || !WaitUntilZero(begins_under_way))
      return;
  }
}

ScopedCaptureGuard::~ScopedCaptureGuard() {
  if (is_relaxed_)
    real_hip::hipThreadExchangeStreamCaptureMode(&other_mode_);
  if (holds_off_captures_)
    atomic_fetch_sub(&guards_under_way, 1, memory_order_release);
}

bool ScopedCaptureGuard::AllowsAnyCall() const {
  return holds_off_captures_ && !AnyCaptureIsOpen();
}

bool ScopedCaptureGuard::AllowsCallAbout(HipStream stream) {
  if (LIKELY(AllowsAnyCall()))
    return true;
  // The null stream cannot be captured, and asking HIP about it would be an
  // error.
  if (!holds_off_captures_ ||
      (WithoutLegacyName(stream) && IsActivelyCaptured(stream)))
    return false;
  // Unless the thread's capture mode is relaxed, HIP 7 treats a query during
  // any capture as an error.
  if (!is_relaxed_)
    is_relaxed_ = real_hip::hipThreadExchangeStreamCaptureMode(&other_mode_) ==
                  kHipSuccess;
  return is_relaxed_;
}

}  // namespace __asan
