//===-- asan_hip_pools.cpp ------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The blocks of hipMallocAsync. A free takes effect when its stream is known to
// have passed it: from a wait of the program's, from a marker that later calls
// look at, or from a gate in front of a checked kernel.
//
//===----------------------------------------------------------------------===//

#include "asan/hip/asan_hip_pools.h"

#include "asan/asan_poisoning.h"
#include "asan/check/asan_canary.h"
#include "asan/core/asan_block_kind.h"
#include "asan/core/asan_block_states.h"
#include "asan/core/asan_blocks.h"
#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_open_captures.h"
#include "asan/core/asan_stream_marker.h"
#include "asan/core/asan_table.h"
#include "asan/hip/asan_hip_capture.h"
#include "asan/hip/asan_hip_stream_gate.h"

namespace __asan {

namespace {

// The null stream is one of each device, the per-thread stream of each thread.
struct StreamId {
  HipStream handle;
  int device;
  u32 tid;

  bool operator==(const StreamId &other) const {
    return handle == other.handle && device == other.device && tid == other.tid;
  }
};

// The frees of one block that their streams have not passed, oldest first.
// They may pass in any order: HIP also reuses a block in the stream that
// allocated it, without waiting for the one that freed it.
struct QueuedFrees {
  static constexpr uptr kCapacity = 8;
  struct Free {
    u64 number;
    uptr size;  // What its tenant may use until then.
    StreamId stream;
  };

  uptr key;
  bool has_tenant;  // The block was allocated again after the last of them.
  bool has_gate;    // Its stream will stop after the last of them.
  u64 last_number;
  uptr count;
  Free frees[kCapacity];

  template <class Predicate>
  bool DropIf(Predicate is_over) {
    const uptr before = count;
    count = 0;
    for (uptr i = 0; i < before; i++)
      if (!is_over(frees[i]))
        frees[count++] = frees[i];
    return count != before;
  }

  // When full, the two oldest become one. If their streams differ, only a wait
  // for the device passes it.
  void Add(const Free &free) {
    if (count == kCapacity) {
      const Free oldest = frees[0];
      frees[1].size = Max(oldest.size, frees[1].size);
      if (!(frees[1].stream == oldest.stream))
        frees[1].stream.tid = kInvalidTid - 1;
      DropIf([&](const Free &other) { return other.number == oldest.number; });
    }
    frees[count++] = free;
    last_number = free.number;
    has_tenant = has_gate = false;
  }

  // Whether the free of the latest tenant is still to come in `stream`.
  bool EndsIn(const StreamId &stream) const {
    const Free &last = frees[count - 1];
    return !has_tenant && last.number == last_number && last.stream == stream;
  }

  uptr StillUsed() const {
    uptr size = 0;
    for (uptr i = 0; i < count; i++) size = Max(size, frees[i].size);
    return size;
  }
};

// A marker that its stream has yet to be seen to pass.
struct Marker {
  uptr key;  // The number of its free.
  StreamId stream;
  HipEvent event;  // Null while some thread is making or querying it.
};

struct UnfilledBlock {
  uptr key;
};

}  // namespace

static RecordTable<QueuedFrees> queued;
static RecordTable<UnfilledBlock> unfilled;
static RecordTable<Marker> markers;
static atomic_uint64_t free_count;

// Each takes signals from a small ring of its stream, and HIP blocks when that
// is full. Further frees pass with a later marker or with a wait.
static constexpr uptr kMaxMarkersPerStream = 4;

static StreamId Identify(HipStream stream) {
  stream = WithoutLegacyName(stream);
  return {stream, DeviceOfStream(stream),
          stream == PerThreadStream(nullptr) ? GetCurrentTidOrInvalid() : 0};
}

// Canaries come later, since a copy must not be awaited under a lock.
static void Cache(uptr beg, u32 freeing_tid) {
  DeviceBlock block;
  if (!CacheBlock(beg, freeing_tid, &block) ||
      OriginOf(block) != HipOrigin::kPool ||
      !(block.flags & DeviceBlock::kWatched))
    return;
  const TableLock lock(&unfilled);
  unfilled.FindOrAdd(beg);
}

// Leaves the block marked as watched, so that nobody plants new ones.
static void TakeCanariesFrom(uptr beg) {
  DeviceBlock old;
  if (WatchBlock(beg, IsAllocatedFromPool, &old) &&
      (old.flags & DeviceBlock::kWatched))
    RetireCanaries(old);
}

void ReusePoolBlock(const void *ptr, uptr size, ThreadAndStack allocation) {
  const uptr beg = reinterpret_cast<uptr>(ptr);
  TakeCanariesFrom(beg);
  const TableLock lock(&queued);
  QueuedFrees *frees = queued.Find(beg);
  if (frees)
    frees->has_tenant = true;
  ReusePoolMemory(beg, size, frees ? frees->StillUsed() : 0, allocation);
}

// Passes the frees up to `number` in the streams that `has_passed` accepts.
template <class Predicate>
static void PassLocked(u64 number, Predicate has_passed)
    SANITIZER_REQUIRES(queued) {
  queued.EraseIf([&](QueuedFrees *frees) {
    if (!frees->DropIf([&](const QueuedFrees::Free &free) {
          return free.number <= number && has_passed(free.stream);
        }))
      return false;
    LimitPoolMemory(frees->key, frees->StillUsed());
    if (!frees->count && !frees->has_tenant)
      Cache(frees->key, kInvalidTid);
    return !frees->count;
  });
}

static void Pass(u64 number, const StreamId &stream) {
  const TableLock lock(&queued);
  PassLocked(number, [&](const StreamId &other) { return other == stream; });
}

// Returns false if the stream has enough of them.
static bool ReserveMarker(u64 number, const StreamId &stream) {
  const TableLock lock(&markers);
  uptr count = 0;
  markers.ForEach(
      [&](const Marker *other) { count += other->stream == stream; });
  if (count >= kMaxMarkersPerStream)
    return false;
  markers.FindOrAdd(number)->stream = stream;
  return true;
}

// Hands the event to the table. A null one ends the marker.
static void PutMarker(u64 number, HipEvent event) {
  const TableLock lock(&markers);
  if (event)
    markers.Find(number)->event = event;
  else
    markers.Erase(markers.Find(number));
}

// Takes the event of the newest marker below `before` that no thread has.
static bool TakeMarker(u64 before, Marker *taken) {
  const TableLock lock(&markers);
  Marker *marker = markers.Floor(before - 1);
  while (marker && !marker->event) marker = markers.Floor(marker->key - 1);
  if (!marker)
    return false;
  *taken = *marker;
  marker->event = nullptr;
  return true;
}

// Ends the markers for which `is_over` says so.
template <class Predicate>
static void EndMarkers(Predicate is_over) {
  Marker marker;
  for (u64 before = ~u64{0}; TakeMarker(before, &marker); before = marker.key) {
    const bool ends = is_over(marker);
    if (ends)
      DropMarker(marker.event);
    PutMarker(marker.key, ends ? nullptr : marker.event);
  }
}

// The marker's stream may be destroyed, so we cannot ask whether it is
// captured.
static bool IsKnownToHavePassed(const Marker &marker) {
  const ScopedCaptureGuard guard;
  return guard.AllowsAnyCall() && StreamHasPassed(marker.event);
}

void PollStreamMarkers() {
  if (LIKELY(markers.IsEmpty()) || !DeviceChecksAreOn())
    return;
  EndMarkers([](const Marker &marker) {
    const bool has_passed = IsKnownToHavePassed(marker);
    if (has_passed)
      Pass(marker.key, marker.stream);
    return has_passed;
  });
}

void ForgetStreamMarkers(int device) {
  EndMarkers(
      [&](const Marker &marker) { return marker.stream.device == device; });
}

void QueuePoolFree(const DeviceBlock &block, HipStream stream) {
  PollStreamMarkers();
  const StreamId id = Identify(stream);
  u64 number;
  {
    const TableLock lock(&queued);
    number = atomic_fetch_add(&free_count, 1, memory_order_relaxed) + 1;
    queued.FindOrAdd(block.beg)->Add({number, block.size, id});
  }
  if (IsStreamIdle(stream))
    Pass(number, id);
  else if (ReserveMarker(number, id))
    PutMarker(number, MarkStream(stream));
}

static void PassAtGate(u64 number) {
  const TableLock lock(&queued);
  StreamId stream = {};
  bool is_queued = false;
  queued.ForEach([&](const QueuedFrees *frees) {
    for (uptr i = 0; i < frees->count; i++)
      if (frees->frees[i].number == number) {
        stream = frees->frees[i].stream;
        is_queued = true;
      }
  });
  if (is_queued)
    PassLocked(number, [&](const StreamId &other) { return other == stream; });
}

void PoisonFreesBeforeNextKernel(HipStream stream) {
  if (LIKELY(queued.IsEmpty()))
    return;
  const StreamId id = Identify(stream);
  u64 number = 0;
  {
    const TableLock lock(&queued);
    queued.ForEach([&](QueuedFrees *frees) {
      if (frees->has_gate || !frees->EndsIn(id))
        return;
      frees->has_gate = true;
      number = Max(number, frees->last_number);
    });
  }
  if (number)
    QueueStreamGate(stream, PassAtGate, number);
}

void FinishCachedFree(uptr beg, ThreadAndStack free) {
  const bool has_waited = !HipIsAtLeast(7);
  const TableLock lock(&queued);
  DeviceBlock block;
  if (!GetDeviceAllocator().Find(beg, &block) ||
      block.state != DeviceBlock::kFreeCalled ||
      GetDeviceChunkEnd(block).tid != free.tid)
    return;
  // From HIP 7 on the free does not wait for the device, so earlier tenants'
  // work may still be queued.
  QueuedFrees *frees = queued.Find(beg);
  if (frees && !has_waited) {
    frees->has_tenant = false;
    return;
  }
  queued.Erase(frees);
  Cache(beg, free.tid);
}

void FillCachedPoolBlocks() {
  PollStreamMarkers();
  while (UNLIKELY(!unfilled.IsEmpty())) {
    uptr beg;
    {
      const TableLock lock(&unfilled);
      UnfilledBlock *block = unfilled.Floor(~uptr{0});
      if (!block)
        return;
      beg = block->key;
      unfilled.Erase(block);
    }
    CheckCanariesOfCachedBlock(beg);
  }
}

void ForgetPoolBlock(uptr beg) {
  const TableLock queued_lock(&queued), unfilled_lock(&unfilled);
  queued.Erase(queued.Find(beg));
  unfilled.Erase(unfilled.Find(beg));
}

bool FindFreeQueuedOn(HipStream stream, uptr addr, DeviceBlock *block) {
  if (LIKELY(queued.IsEmpty()) || !GetDeviceAllocator().Find(addr, block) ||
      OriginOf(*block) != HipOrigin::kPool || !block->FreeWasCalled())
    return false;
  const StreamId id = Identify(stream);
  const TableLock lock(&queued);
  const QueuedFrees *frees = queued.Find(block->beg);
  if (!frees || !frees->EndsIn(id))
    return false;
  MarkReleased(block, GetDeviceChunkEnd(*block));
  return true;
}

u64 StreamOrderedFreeCount() { return atomic_load_relaxed(&free_count); }

void OnHipStreamSynchronized(HipStream stream, u64 count) {
  if (UNLIKELY(!queued.IsEmpty()))
    Pass(count, Identify(stream));
  FillCachedPoolBlocks();
}

void OnHipDeviceSynchronized(u64 count) {
  if (UNLIKELY(!queued.IsEmpty())) {
    const int device = Identify(nullptr).device;
    const TableLock lock(&queued);
    PassLocked(count, [&](const StreamId &id) { return id.device == device; });
  }
  FillCachedPoolBlocks();
}

}  // namespace __asan
