//===-- asan_hip_pool_quarantine.cpp --------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The quarantine of HIP's pools.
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
  // The device, and below it a number that falls with time. So Floor() finds
  // the oldest.
  uptr key;
  uptr beg, bytes;
  void *pointer;
  HipPool pool;
};
}  // namespace

static constexpr uptr kNumberBits = 56;
static constexpr uptr kFirstNumber = (uptr{1} << kNumberBits) - 1;

static RecordTable<HeldBlock> held;
static uptr held_bytes[kDeviceIdCount] SANITIZER_GUARDED_BY(held);
static uptr holds SANITIZER_GUARDED_BY(held);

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

// Takes out the blocks that `goes` accepts, and returns HIP's pointers.
template <class Predicate>
static void TakeIf(InternalMmapVector<void *> *pointers, Predicate goes) {
  const TableLock lock(&held);
  uptr *bytes = held_bytes;
  held.EraseIf([&](const HeldBlock *block) {
    if (!goes(*block))
      return false;
    bytes[DeviceOf(*block)] -= block->bytes;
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

// Returns whether the block was added. Otherwise `*oldest` has to go first, or
// is null if it cannot.
static bool AddIfRoom(HeldBlock block, u8 device, uptr limit, StreamId stream,
                      void **oldest) {
  const TableLock lock(&held);
  *oldest = nullptr;
  if (held_bytes[device] + block.bytes <= limit) {
    block.key = KeyOf(device, kFirstNumber - holds++);
    *held.FindOrAdd(block.key) = block;
    held_bytes[device] += block.bytes;
    return true;
  }
  HeldBlock *first = held.Floor(KeyOf(device, kFirstNumber));
  if (MayGoBack(*first, stream)) {
    *oldest = first->pointer;
    held_bytes[device] -= first->bytes;
    held.Erase(first);
  }
  return false;
}

bool HoldPoolBlock(const DeviceBlock &block, void *pointer, HipPool pool,
                   const HipStream *stream) {
  uptr limit = static_cast<uptr>(flags()->device_quarantine_size_mb) << 20;
  // HIP has its own answers to a bad stream, and to a free beside a capture.
  if (block.RealSize() > limit || AnyCaptureIsOpen() ||
      (stream && DeviceOfStream(*stream) < 0))
    return false;
  const int device = NoteBlockIsKeptFrom(pool);
  if (device < 0)
    return false;
  // As in the allocator's quarantine, half of the room is left to the runtime.
  limit = Min(limit, FreeBytesOf(device));
  if (block.RealSize() > limit)
    return false;
  if (!stream && !HipIsAtLeast(7)) {
    if (AwaitDeviceAsFreeDoes(device) != kHipSuccess)
      return false;
    NotePoolsReleaseMemory(device);
  }
  const StreamId id = stream ? IdentifyStream(*stream) : StreamId::kNone;
  void *oldest;
  while (!AddIfRoom({0, block.beg, block.RealSize(), pointer, pool}, device,
                    limit, id, &oldest)) {
    if (!oldest)
      return false;
    GiveBack(oldest, stream);
  }
  return true;
}

bool HoldsPoolBlocks() { return !held.IsEmpty(); }

bool ReleaseHeldPoolBlocks(const HipStream *stream) {
  if (AnyCaptureIsOpen())
    return false;
  PollStreamMarkers();
  const int device = stream ? DeviceOfStream(*stream) : CurrentHipDevice();
  const StreamId id = stream ? IdentifyStream(*stream) : StreamId::kNone;
  InternalMmapVector<void *> pointers;
  TakeIf(&pointers, [&](const HeldBlock &block) {
    return DeviceOf(block) == device && MayGoBack(block, id);
  });
  // The rest may be unused too, or soon be so.
  if (pointers.empty()) {
    TakeIf(&pointers,
           [&](const HeldBlock &block) { return DeviceOf(block) == device; });
    if (pointers.empty())
      return false;
    const u64 frees = StreamOrderedFreeCount();
    AwaitDeviceAsFreeDoes(device);
    FinishFreesOfDevice(device, frees);
  }
  for (void *pointer : pointers) GiveBack(pointer, stream);
  InternalMmapVector<HipPool> pools;
  ListPoolsWithKeptBlocks(device, &pools);
  for (const HipPool pool : pools) real_hip::hipMemPoolTrimTo(pool, 0);
  return true;
}

void MakeRoomInPools(HipStream stream, uptr size) {
  if (LIKELY(held.IsEmpty()) || !HipIsAtLeast(7))
    return;
  const int device = DeviceOfStream(stream);
  while (device >= 0 && FreeBytesOf(device) < size + 2 * kPoolHeapMapping &&
         ReleaseHeldPoolBlocks(&stream)) {
  }
}

// Each block would keep the whole heap of a pool of HIP 7. Older pools have
// none, and their hipFree waits for the device.
void ReleaseHeldBlocksOf(HipPool pool) {
  if (held.IsEmpty() || !HipIsAtLeast(7) || AnyCaptureIsOpen())
    return;
  PollStreamMarkers();
  InternalMmapVector<void *> pointers;
  TakeIf(&pointers, [&](const HeldBlock &block) {
    return block.pool == pool && MayGoBack(block, StreamId::kNone);
  });
  for (void *pointer : pointers) GiveBack(pointer, nullptr);
}

void ForgetHeldPoolBlocks(int device) {
  InternalMmapVector<void *> pointers;
  TakeIf(&pointers, [&](const HeldBlock &block) {
    return device < 0 || DeviceOf(block) == device;
  });
}

}  // namespace __asan
