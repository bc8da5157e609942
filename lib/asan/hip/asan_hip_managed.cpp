//===-- asan_hip_managed.cpp ----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Gives redzones to the blocks of hipMallocManaged by padding the request, and
// keeps their addresses inaccessible for a while after the free.
//
//===----------------------------------------------------------------------===//

#include "asan/hip/asan_hip_managed.h"

#include "asan/check/asan_canary.h"
#include "asan/core/asan_block_states.h"
#include "asan/core/asan_blocks.h"
#include "asan/core/asan_device_hooks.h"
#include "asan/kernel/asan_running_work.h"
#include "sanitizer_common/sanitizer_device_guards.h"

namespace __asan {

// If the driver lacks shared virtual memory (SVM), HIP takes managed memory
// from an HSA pool, where it gets redzones like any other block.
static atomic_uint8_t comes_from_hsa;

static DeviceBlock DescribeManaged(uptr size, const StackTrace &stack) {
  DeviceBlock block =
      DescribeMapping(DeviceBlockKind::kManaged, 0, size, stack);
  block.source.device = kHostDevice;
  block.tool_origin = static_cast<u8>(HipOrigin::kManaged);
  block.left_redzone = LeftRedzoneSize();
  block.right_redzone = RedzoneSize();
  return block;
}

HipError AllocateManaged(const ScopedHipCall &call, void **ptr, uptr size,
                         u32 attach_flags) {
  DeviceBlock block = DescribeManaged(size, *call.stack());
  void *real = nullptr;
  const auto allocate = [&](void **result, uptr bytes) {
    return real_hip::hipMallocManaged.ForApplication(result, bytes,
                                                     attach_flags);
  };
  // If the padded request fails, the caller gets HIP's answer to the original
  // request.
  if (!ptr || !size || size + block.Padding() < size ||
      atomic_load_relaxed(&comes_from_hsa) ||
      TryHipCall([&] { return allocate(&real, size + block.Padding()); }) !=
          kHipSuccess)
    return allocate(ptr, size);

  block.beg = reinterpret_cast<uptr>(real) + block.left_redzone;
  DeviceBlock pool_block;
  if (FindAllocationAt(real, &pool_block) ||
      !AsanDeviceObserver::CanTrack(block)) {
    atomic_store_relaxed(&comes_from_hsa, 1);
    real_hip::hipFree(real);
    return allocate(ptr, size);
  }
  AdoptMapping(block);
  *ptr = reinterpret_cast<void *>(block.beg);
  return kHipSuccess;
}

// Waits by freeing a spare block, since hipDeviceSynchronize would invalidate
// captures that allow a free.
HipError AwaitDeviceAsFreeDoes(int device) {
  const ScopedHipDevice current(device);
  const WorkMark work = MarkQueuedWork();
  void *spare = nullptr;
  // A managed block is preferred, since it leaves nothing in the quarantine.
  // HIP 7, though, refuses to allocate one during those captures.
  HipError error = HipIsAtLeast(7) ? real_hip::hipMalloc(&spare, 1)
                                   : real_hip::hipMallocManaged(
                                         &spare, 1, kHipMemAttachGlobal);
  if (error == kHipSuccess)
    error = real_hip::hipFree(spare);
  if (error == kHipSuccess)
    NoteDeviceIsDone(device, work);
  return error;
}

void WithdrawManagedBlock(DeviceBlock *block, ThreadAndStack free) {
  GetDeviceAllocator().Find(block->beg, block);
  if (block->flags & DeviceBlock::kWatched)
    CheckCanariesAtFree(*block);
  ForgetMapping(DeviceBlockKind::kManaged, block->beg, free);
  MarkReleased(block, free);
  block->flags = DeviceBlock::kAdopted;
}

void RestoreManagedBlock(DeviceBlock block) {
  MarkLive(&block);
  AdoptMapping(block);
  PlantCanaries(reinterpret_cast<void *>(block.beg));
}

// Maps the freed block's addresses as inaccessible. AsanDeviceObserver::OnGone
// unmaps them when the block leaves the quarantine.
static bool TakeAddressesOf(const DeviceBlock &block) {
  return block.RealSize() <= DeviceQuarantineLimit() &&
         ReserveAddresses(block.RealBeg(), block.RealSize());
}

void QuarantineManagedBlock(const DeviceBlock &block) {
  if (TakeAddressesOf(block))
    QuarantineReleasedBlock(block);
  else  // HIP 7 has just freed a reservation there, whose record would hide it.
    AddToHistory(block);
}

}  // namespace __asan
