//===-- asan_hip_pools.cpp ------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The blocks of hipMallocAsync. A stream callback tells when a stream passes a
// free, and holds the stream until the poison is there.
//
//===----------------------------------------------------------------------===//

#include "asan/hip/asan_hip_pools.h"

#include "asan/asan_poisoning.h"
#include "asan/check/asan_canary.h"
#include "asan/core/asan_block_kind.h"
#include "asan/core/asan_block_states.h"
#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_table.h"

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
    has_tenant = false;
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

// A stream callback that has yet to run.
struct Callback {
  uptr key;  // The number of its free.
  StreamId stream;
};

struct UnfilledBlock {
  uptr key;
};

}  // namespace

static RecordTable<QueuedFrees> queued;
static RecordTable<UnfilledBlock> unfilled;
static RecordTable<Callback> callbacks;
static atomic_uint64_t free_count;

// Each takes signals from a small ring of its stream, and HIP blocks when that
// is full. Further frees pass with a later callback or with a wait.
static constexpr uptr kMaxCallbacksPerStream = 4;

// All callbacks run on one thread of the runtime. If the application blocked
// that thread until another stream was done, a callback of ours in that stream
// would hang it. So they only go where no such function can get ahead of them.
static enum { kNowhere, kInOneStream, kAnywhere } host_functions;
static StreamId host_function_stream;

static StreamId Identify(HipStream stream) {
  if (reinterpret_cast<uptr>(stream) == kHipLegacyStream)
    stream = nullptr;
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

static void OnStreamPassedFree(HipStream, HipError, void *number) {
  const TableLock queued_lock(&queued), callbacks_lock(&callbacks);
  Callback *callback = callbacks.Find(number);
  PassLocked(callback->key,
             [&](const StreamId &id) { return id == callback->stream; });
  callbacks.Erase(callback);
}

static bool MayAddCallbackLocked(const StreamId &stream)
    SANITIZER_REQUIRES(callbacks) {
  if (host_functions == kAnywhere ||
      (host_functions == kInOneStream && !(host_function_stream == stream)))
    return false;
  uptr count = 0;
  callbacks.ForEach([&](Callback *other) { count += other->stream == stream; });
  return count < kMaxCallbacksPerStream;
}

void QueuePoolFree(const DeviceBlock &block, HipStream stream) {
  const StreamId id = Identify(stream);
  u64 number;
  {
    const TableLock queued_lock(&queued), callbacks_lock(&callbacks);
    number = atomic_fetch_add(&free_count, 1, memory_order_relaxed) + 1;
    queued.FindOrAdd(block.beg)->Add({number, block.size, id});
    if (!MayAddCallbackLocked(id))
      return;
    *callbacks.FindOrAdd(number) = {number, id};
  }
  if (real_hip::hipStreamAddCallback(stream, OnStreamPassedFree,
                                     reinterpret_cast<void *>(number),
                                     0) != kHipSuccess) {
    const TableLock lock(&callbacks);
    callbacks.Erase(callbacks.Find(number));
  }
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

// Callbacks of ours that were queued earlier get a head start.
static void AwaitCallbacks() {
  constexpr uptr kTimeoutMillis = 2000;
  for (uptr waited = 0; !callbacks.IsEmpty(); waited++) {
    if (waited == kTimeoutMillis) {
      VReport(1, "%s: gave up waiting for streams to pass their frees\n",
              SanitizerToolName);
      return;
    }
    SleepForMillis(1);
  }
}

// `stream` is null if the function may run on any.
static void RestrictCallbacks(const StreamId *stream) {
  bool others_wait = false;
  {
    const TableLock lock(&callbacks);
    if (host_functions == kAnywhere ||
        (host_functions == kInOneStream && stream &&
         host_function_stream == *stream))
      return;
    host_functions =
        host_functions == kNowhere && stream ? kInOneStream : kAnywhere;
    if (stream)
      host_function_stream = *stream;
    callbacks.ForEach([&](const Callback *callback) {
      others_wait |= !stream || !(callback->stream == *stream);
    });
  }
  if (others_wait)
    AwaitCallbacks();
}

void NoteHostFunction(HipStream stream) {
  const StreamId id = Identify(stream);
  RestrictCallbacks(&id);
}

void NoteHostFunctionInGraph() { RestrictCallbacks(nullptr); }

u64 StreamOrderedFreeCount() { return atomic_load_relaxed(&free_count); }

void OnHipStreamSynchronized(HipStream stream, u64 count) {
  if (UNLIKELY(!queued.IsEmpty())) {
    const StreamId id = Identify(stream);
    const TableLock lock(&queued);
    PassLocked(count, [&](const StreamId &other) { return other == id; });
  }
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
