//===-- asan_running_work.cpp ---------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Tracks which kernels and copies may still be running. Queued work gets rising
// numbers, and each stream keeps the number of its last kernel and of its last
// copy until the program has waited for them.
//
//===----------------------------------------------------------------------===//
#include "asan/kernel/asan_running_work.h"

#include "asan/asan_thread.h"
#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_stream_id.h"
#include "asan/core/asan_table.h"

namespace __asan {

namespace {

enum WorkKind { kKernel, kCopy, kWorkKindCount };

struct StreamWork {
  StreamId stream;
  WorkMark last[kWorkKindCount];

  bool IsDone() const {
    return last[kKernel] == WorkMark::kNone && last[kCopy] == WorkMark::kNone;
  }
};

struct DeviceWork {
  uptr count;
  StreamWork streams[32];
  // The work of the streams that do not fit in `streams`. Only a wait for the
  // whole device ends it.
  StreamWork others;
};

}  // namespace

static constexpr int kMaxDevices = 64;

static TableMutex mutex;
static DeviceWork devices[kMaxDevices] SANITIZER_GUARDED_BY(mutex);
static atomic_uint64_t last_mark;  // Changes under the lock.
static atomic_uint64_t launch_count;
// For each kind of work, the number of streams that have some pending. A launch
// call that is under way counts too, and so does unseen work.
static atomic_uintptr_t sources[kWorkKindCount];

RunningWork GetRunningWork() {
  // A launch increments `sources` and then `launch_count`. We read them in the
  // opposite order, so a launch that is in the epoch also shows as running
  // until the program has waited for it.
  const u64 epoch = atomic_load(&launch_count, memory_order_seq_cst) + 1;
  return {epoch, atomic_load(&sources[kKernel], memory_order_seq_cst) != 0,
          atomic_load(&sources[kCopy], memory_order_seq_cst) != 0};
}

static StreamWork &WorkOf(StreamId stream, DeviceWork *device) {
  for (uptr i = 0; i < device->count; i++)
    if (device->streams[i].stream == stream)
      return device->streams[i];
  if (device->count == ARRAY_SIZE(device->streams))
    return device->others;
  return device->streams[device->count++] = {stream, {}};
}

// Returns false if the stream's device is unknown or has too high a number.
static bool Identify(HipStream stream, int *device, StreamId *id) {
  const bool is_implicit =
      !WithoutLegacyName(stream) || stream == PerThreadStream(nullptr);
  *device = is_implicit ? CurrentHipDevice() : DeviceOfStream(stream);
  *id = IdentifyStream(stream, *device, GetCurrentTidOrInvalid());
  return *device >= 0 && *device < kMaxDevices;
}

static void NoteQueued(WorkKind kind, HipStream stream) {
  int device;
  StreamId id;
  if (!Identify(stream, &device, &id)) {
    atomic_fetch_add(&sources[kind], 1, memory_order_seq_cst);
    return;
  }
  const TableLock lock(&mutex);
  WorkMark &last = WorkOf(id, &devices[device]).last[kind];
  if (last == WorkMark::kNone)
    atomic_fetch_add(&sources[kind], 1, memory_order_seq_cst);
  last = WorkMark{atomic_load_relaxed(&last_mark) + 1};
  atomic_store(&last_mark, static_cast<u64>(last), memory_order_release);
}

void NoteLaunchBegins() {
  atomic_fetch_add(&sources[kKernel], 1, memory_order_seq_cst);
  atomic_fetch_add(&launch_count, 1, memory_order_seq_cst);
}

void NoteLaunchEnds(HipStream stream, bool runs) {
  if (runs)
    NoteQueued(kKernel, stream);
  atomic_fetch_sub(&sources[kKernel], 1, memory_order_seq_cst);
}

void NoteCopyQueued(HipStream stream) { NoteQueued(kCopy, stream); }

// Unseen work is counted like a launch call that never returns.
void NoteUnseenWork() { NoteLaunchBegins(); }

WorkMark MarkQueuedWork() {
  return WorkMark{atomic_load(&last_mark, memory_order_acquire)};
}

static bool IsAnyRunning(WorkMark mark) {
  return mark != WorkMark::kNone && (atomic_load_relaxed(&sources[kKernel]) ||
                                     atomic_load_relaxed(&sources[kCopy]));
}

static void Finish(StreamWork *work, WorkMark mark) {
  for (uptr kind = 0; kind < kWorkKindCount; kind++) {
    if (work->last[kind] == WorkMark::kNone || work->last[kind] > mark)
      continue;
    work->last[kind] = WorkMark::kNone;
    atomic_fetch_sub(&sources[kind], 1, memory_order_seq_cst);
  }
}

// StreamId::kNone stands for all of the device's streams.
static void Finish(int hip_device, StreamId stream, WorkMark mark) {
  const TableLock lock(&mutex);
  DeviceWork &device = devices[hip_device];
  if (stream == StreamId::kNone)
    Finish(&device.others, mark);
  for (uptr i = device.count; i--;) {
    StreamWork &work = device.streams[i];
    if (stream == StreamId::kNone || work.stream == stream)
      Finish(&work, mark);
    if (work.IsDone())
      work = device.streams[--device.count];
  }
}

void NoteStreamIsDone(HipStream stream, WorkMark mark) {
  int device;
  StreamId id;
  if (IsAnyRunning(mark) && Identify(stream, &device, &id))
    Finish(device, id, mark);
}

void NoteDeviceIsDone(int hip_device, WorkMark mark) {
  if (IsAnyRunning(mark) && hip_device >= 0 && hip_device < kMaxDevices)
    Finish(hip_device, StreamId::kNone, mark);
}

}  // namespace __asan
