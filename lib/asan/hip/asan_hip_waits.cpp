//===-- asan_hip_waits.cpp ------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Translates HIP's streams, events and waits into the model of stream order
// that detect_stream_races uses. That includes the waits that frees imply.
//
//===----------------------------------------------------------------------===//

#include "asan/hip/asan_hip_waits.h"

#include <pthread.h>

#include "asan/check/asan_host_copy_races.h"
#include "asan/check/asan_stream_races.h"
#include "asan/core/asan_block_kind.h"
#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_table.h"
#include "sanitizer_common/sanitizer_amdgpu_topology.h"

namespace __asan {

namespace {
struct Event {
  uptr key;
  StreamPoint point;
};
}  // namespace

static RecordTable<Event> events;

// Marks the name of a per-thread stream. No stream handle has this bit set.
static constexpr uptr kPerThreadName = uptr{1}
                                       << (OrderedStream::kNameBits - 1);

// When a thread ends, HIP waits for its per-thread streams and destroys them.
static void EndStreamsOfThread(void *name) {
  for (uptr device = 0; device < GetAmdgpuTopology().gpu_count(); device++)
    ExcuseCopiesBefore(EndOfStream(
        {OrderedStream::KeyOf(device, reinterpret_cast<uptr>(name)), true}));
}

static uptr NameOfPerThreadStream() {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  static pthread_key_t key;
  static atomic_uintptr_t count;
  pthread_once(&once,
               [] { CHECK(!pthread_key_create(&key, EndStreamsOfThread)); });
  uptr name = reinterpret_cast<uptr>(pthread_getspecific(key));
  if (!name) {
    name = kPerThreadName | atomic_fetch_add(&count, 1, memory_order_relaxed);
    pthread_setspecific(key, reinterpret_cast<void *>(name));
  }
  return name;
}

bool FindOrderedStream(HipStream stream, OrderedStream *id) {
  if (!DetectsStreamRaces())
    return false;
  const uptr handle = reinterpret_cast<uptr>(WithoutLegacyName(stream));
  if (!handle || handle == kHipPerThreadStream) {
    const uptr name = handle ? NameOfPerThreadStream() : 0;
    *id = {OrderedStream::KeyOf(CurrentHipDevice(), name), name != 0};
    return true;
  }
  u32 stream_flags = 0;
  if (real_hip::hipStreamGetFlags(stream, &stream_flags) != kHipSuccess)
    return false;
  *id = {OrderedStream::KeyOf(DeviceOfStream(stream), handle),
         !(stream_flags & kHipStreamNonBlocking)};
  return true;
}

StreamPoint HipWait::EndOf(HipStream stream) {
  OrderedStream id;
  return FindOrderedStream(stream, &id) ? EndOfStream(id) : StreamPoint{};
}

StreamPoint HipWait::PointOf(const void *event) {
  const TableLock lock(&events);
  const Event *record = events.Find(event);
  return record ? record->point : StreamPoint{};
}

StreamPoint HipWait::EndOfCurrentDevice() {
  return EndOfDevice(CurrentHipDevice());
}

// A free waits for the device that was current when the memory was allocated.
// Before HIP 6 it may wait for all devices.
static StreamPoint PointOfFree(int device) {
  return HipIsAtLeast(6) ? EndOfDevice(device) : EndOfAllStreams();
}

StreamPoint HipWait::BeginFree(const void *ptr) {
  const uptr addr = reinterpret_cast<uptr>(ptr);
  if (!addr || !HasPinnedRegions())
    return {};
  PinnedRegion region;
  if (FindPinnedRegion(addr, &region)) {
    const StreamPoint point = PointOfFree(region.device);
    ExcuseCopiesBefore(point);
    BufferedStackTrace stack;
    ScopedHipCall::Current()->Unwind(&stack);
    CheckReleaseAgainstCopies(region.beg, region.end - region.beg, stack);
    return point;
  }
  DeviceBlock block;
  if (!GetDeviceAllocator().Find(addr, &block) || !IsApplicationHipBlock(block))
    return PointOfFree(CurrentHipDevice());
  // The pools of HIP 7 take a block back without a wait.
  return KindOf(block) == DeviceBlockKind::kCarved
             ? StreamPoint{}
             : PointOfFree(HipDeviceOf(block));
}

StreamPoint HipWait::BeginReset() {
  const int device = CurrentHipDevice();
  const StreamPoint point = EndOfDevice(device);
  ExcuseCopiesBefore(point);
  PinnedRegion region;
  for (uptr end = ~uptr{0}; FindPinnedRegion(0, end, &region); end = region.beg)
    if (region.device == device)
      ForgetPinnedMemory(region.beg, region.end);
  return point;
}

void HipWait::Succeed() const { NoteWaitFor(point_); }

void SetPointOfEvent(const void *event, const StreamPoint &point) {
  if (!event || !DetectsStreamRaces())
    return;
  const TableLock lock(&events);
  if (point.ticket)
    events.FindOrAdd(event)->point = point;
  else
    events.Erase(events.Find(event));
}

void NoteStreamWork(HipStream stream) {
  OrderedStream id;
  if (FindOrderedStream(stream, &id))
    NextInStream(id);
}

void NoteFreeInStream(const void *ptr, HipStream stream) {
  NoteStreamWork(stream);
  // HIP lets hipFreeAsync free pinned memory too.
  PinnedRegion region;
  if (FindPinnedRegion(reinterpret_cast<uptr>(ptr), &region))
    ForgetPinnedMemory(region.beg, region.end);
}

void NotePinnedMemory(const void *ptr, uptr size) {
  if (DetectsStreamRaces() && ptr && size)
    AddPinnedRegion(reinterpret_cast<uptr>(ptr), size, CurrentHipDevice());
}

}  // namespace __asan
