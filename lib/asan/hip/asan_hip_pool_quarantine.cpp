//===-- asan_hip_pool_quarantine.cpp --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The quarantine for blocks of HIP's pools. It delays the real free of a block,
// so that the pool does not reuse the block at once and a use after free can be
// detected.
//
//===----------------------------------------------------------------------===//

#include "asan/hip/asan_hip_pool_quarantine.h"

#include "asan/asan_flags.h"
#include "asan/core/asan_blocks.h"
#include "asan/core/asan_open_captures.h"
#include "asan/core/asan_stream_id.h"
#include "asan/core/asan_table.h"
#include "asan/hip/asan_hip_managed.h"
#include "asan/hip/asan_hip_pool_heap.h"
#include "asan/hip/asan_hip_pool_usage.h"
#include "asan/hip/asan_hip_queued_frees.h"

namespace __asan {

namespace {
struct HeldBlock {
  // The top bits hold the device, and the rest a number that falls with each
  // new block. So Floor() finds a device's oldest block.
  uptr key;
  uptr beg, bytes;
  void *pointer;
  HipPool pool;  // Null once the pool is destroyed.
};
}  // namespace

static constexpr uptr kNumberBits = 56;
static constexpr uptr kFirstNumber = (uptr{1} << kNumberBits) - 1;

static RecordTable<HeldBlock> held;
static uptr held_bytes[kDeviceIdCount] SANITIZER_GUARDED_BY(held);
static uptr holds SANITIZER_GUARDED_BY(held);
static atomic_uintptr_t bytes_without_pool[kDeviceIdCount];

static uptr KeyOf(u8 device, uptr number) {
  return uptr{device} << kNumberBits | number;
}

static u8 DeviceOf(const HeldBlock &block) { return block.key >> kNumberBits; }

// Whether a free in `stream` would come after all work that may use the block.
static bool MayGoBack(const HeldBlock &block, StreamId stream) {
  DeviceBlock state;
  return !GetDeviceAllocator().Find(block.beg, &state) || state.IsFreed() ||
         (stream != StreamId::kNone && StreamOfFree(state) == stream);
}

static void Uncount(const HeldBlock &block, uptr *bytes) {
  bytes[DeviceOf(block)] -= block.bytes;
  if (!block.pool)
    atomic_fetch_sub(&bytes_without_pool[DeviceOf(block)], block.bytes,
                     memory_order_relaxed);
}

// Removes the blocks for which `goes` returns true, and adds the pointers by
// which HIP knows them to `pointers`.
template <class Predicate>
static void TakeIf(InternalMmapVector<void *> *pointers, Predicate goes) {
  const TableLock lock(&held);
  uptr *bytes = held_bytes;
  held.EraseIf([&](const HeldBlock *block) {
    if (!goes(*block))
      return false;
    Uncount(*block, bytes);
    pointers->push_back(block->pointer);
    return true;
  });
}

static void GiveBack(void *pointer, const HipStream *stream) {
  if (stream)
    real_hip::hipFreeAsync(pointer, *stream);
  else
    real_hip::hipFree(pointer);
}

static uptr FreeBytesOf(int device) {
  const ScopedHipDevice current(device);
  uptr free = 0, total = 0;
  real_hip::hipMemGetInfo(&free, &total);
  return free;
}

// Returns how many bytes may be held. That is no more than the device has free,
// which leaves half of the room to the runtime, as in the allocator's
// quarantine. The driver is slow to answer, so one answer serves several frees
// while there is ample room.
static uptr LimitOfHeldBytes(u8 device) {
  constexpr u8 kFreesPerAnswer = 16, kAmpleFactor = 4;
  static atomic_uint8_t frees_covered[kDeviceIdCount];
  const uptr limit = DeviceQuarantineLimit();
  if (const u8 covered = atomic_load_relaxed(&frees_covered[device])) {
    atomic_store_relaxed(&frees_covered[device], covered - 1);
    return limit;
  }
  const uptr free = FreeBytesOf(device);
  if (free / kAmpleFactor >= limit)
    atomic_store_relaxed(&frees_covered[device], kFreesPerAnswer - 1);
  return Min(limit, free);
}

static void AddAsNewest(HeldBlock block, u8 device) SANITIZER_REQUIRES(held) {
  block.key = KeyOf(device, kFirstNumber - holds++);
  *held.FindOrAdd(block.key) = block;
}

// Returns whether the block was added. If there is no room, `*oldest` is a
// block that the caller must give back to HIP before it tries again, or null if
// the oldest block cannot be given back yet.
static bool AddIfRoom(HeldBlock block, u8 device, uptr limit, StreamId stream,
                      void **oldest) {
  const TableLock lock(&held);
  *oldest = nullptr;
  if (held_bytes[device] + block.bytes <= limit) {
    AddAsNewest(block, device);
    held_bytes[device] += block.bytes;
    return true;
  }
  // If the oldest block cannot be given back yet, it moves to the end of the
  // queue, so that it does not keep all later frees out of the quarantine.
  const HeldBlock first = *held.Floor(KeyOf(device, kFirstNumber));
  held.Erase(held.Find(first.key));
  if (MayGoBack(first, stream)) {
    *oldest = first.pointer;
    Uncount(first, held_bytes);
  } else {
    AddAsNewest(first, device);
  }
  return false;
}

bool HoldPoolBlock(const DeviceBlock &block, void *pointer, HipPool pool,
                   const HipStream *stream) {
  // A bad stream, or a free while a capture is open, must get HIP's own answer.
  // A stream of another device is left to HIP too, since a wait for the pool's
  // device would not cover it.
  if (block.RealSize() > DeviceQuarantineLimit() || AnyCaptureIsOpen() ||
      (stream && DeviceOfStream(*stream) != DeviceOfPool(pool)))
    return false;
  const int device = NoteBlockIsKeptFrom(pool);
  if (device < 0)
    return false;
  const uptr limit = LimitOfHeldBytes(device);
  if (block.RealSize() > limit)
    return false;
  if (!stream && !HipIsAtLeast(7)) {
    if (AwaitDeviceAsFreeDoes(device) != kHipSuccess)
      return false;
    NotePoolsReleaseMemory(device);
  }
  const StreamId id = stream ? IdentifyStream(*stream) : StreamId::kNone;
  constexpr uptr kMostSkipped = 8;
  uptr skipped = 0;
  void *oldest;
  while (!AddIfRoom({0, block.beg, block.RealSize(), pointer, pool}, device,
                    limit, id, &oldest)) {
    if (oldest)
      GiveBack(oldest, stream);
    else if (++skipped > kMostSkipped)
      return false;
  }
  return true;
}

bool HoldsPoolBlocks() { return !held.IsEmpty(); }

static int DeviceOf(const PoolRequest *request) {
  if (!request)
    return CurrentHipDevice();
  return request->pool ? DeviceOfPool(request->pool)
                       : DeviceOfStream(request->stream);
}

static void AwaitAllFrees(int device) {
  const u64 frees = StreamOrderClock();
  AwaitDeviceAsFreeDoes(device);
  FinishFreesOfDevice(device, frees);
}

static void TrimPools(int device) {
  Vector<HipPool> pools;
  ListPoolsWithKeptBlocks(device, &pools);
  for (uptr i = 0; i < pools.Size(); i++)
    real_hip::hipMemPoolTrimTo(pools[i], 0);
}

// A pool returns a block's memory to the device only once the stream has
// reached the free.
static bool AwaitQueuedFrees(PoolRequest *request, int device) {
  if (!request || !request->has_queued_frees)
    return false;
  request->has_queued_frees = false;
  real_hip::hipStreamSynchronize(WithoutLegacyName(request->stream));
  TrimPools(device);
  return true;
}

bool ReleaseHeldPoolBlocks(PoolRequest *request) {
  if (AnyCaptureIsOpen())
    return false;
  PollStreamMarkers();
  const int device = DeviceOf(request);
  const HipStream *stream = request ? &request->stream : nullptr;
  const StreamId id = stream ? IdentifyStream(*stream) : StreamId::kNone;
  InternalMmapVector<void *> pointers;
  TakeIf(&pointers, [&](const HeldBlock &block) {
    return DeviceOf(block) == device && MayGoBack(block, id);
  });
  // No block is known to be out of use, so wait for the device and then give
  // back all of them.
  if (pointers.empty()) {
    TakeIf(&pointers,
           [&](const HeldBlock &block) { return DeviceOf(block) == device; });
    if (pointers.empty())
      return AwaitQueuedFrees(request, device);
    AwaitAllFrees(device);
  }
  for (void *pointer : pointers) GiveBack(pointer, stream);
  if (request)
    request->has_queued_frees = true;
  TrimPools(device);
  return true;
}

void MakeRoomInPools(PoolRequest *request, uptr size) {
  if (LIKELY(held.IsEmpty()) || !HipIsAtLeast(7))
    return;
  const int device = DeviceOf(request);
  while (device >= 0 && FreeBytesOf(device) < size + 2 * kPoolHeapMapping &&
         ReleaseHeldPoolBlocks(request)) {
  }
}

// HIP 5 deadlocks in the last free of a destroyed pool. So the blocks go back
// before the pool is destroyed, or never if an open capture forbids the wait.
static void EmptyPoolOfHip5(HipPool pool) {
  InternalMmapVector<void *> pointers;
  TakeIf(&pointers, [&](const HeldBlock &block) { return block.pool == pool; });
  if (pointers.empty() || AnyCaptureIsOpen())
    return;
  AwaitAllFrees(DeviceOfPool(pool));
  for (void *pointer : pointers) GiveBack(pointer, nullptr);
}

// In HIP 7, one held block would keep the destroyed pool's whole heap alive, so
// the blocks that are out of use go back. In HIP 6 they stay: its pools have no
// heap, and its hipFree would wait for the device.
void ReleaseHeldBlocksOf(HipPool pool) {
  if (held.IsEmpty())
    return;
  if (!HipIsAtLeast(6))
    return EmptyPoolOfHip5(pool);
  if (HipIsAtLeast(7) && !AnyCaptureIsOpen()) {
    PollStreamMarkers();
    InternalMmapVector<void *> pointers;
    TakeIf(&pointers, [&](const HeldBlock &block) {
      return block.pool == pool && MayGoBack(block, StreamId::kNone);
    });
    for (void *pointer : pointers) GiveBack(pointer, nullptr);
  }
  const TableLock lock(&held);
  held.ForEach([&](HeldBlock *block) {
    if (block->pool != pool)
      return;
    block->pool = nullptr;
    atomic_fetch_add(&bytes_without_pool[DeviceOf(*block)], block->bytes,
                     memory_order_relaxed);
  });
}

uptr BytesHeldOfDestroyedPools(int device) {
  return atomic_load_relaxed(&bytes_without_pool[static_cast<u8>(device)]);
}

void ForgetHeldPoolBlocks(int device) {
  InternalMmapVector<void *> pointers;
  TakeIf(&pointers, [&](const HeldBlock &block) {
    return device < 0 || DeviceOf(block) == device;
  });
}

}  // namespace __asan
