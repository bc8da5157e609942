//===-- asan_gpu_heap.h -----------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Gives the blocks of ROCm's device-side malloc redzones and a quarantine.
//
//   | HeapHeader | the user's bytes | right redzone |
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_GPU_HEAP_H
#define ASAN_GPU_HEAP_H

#include "asan_gpu_shadow.h"

namespace __asan {

// Precedes each block from device-side malloc.
struct HeapHeader {
  static constexpr uptr kLive = 0x4c49564548454150;
  static constexpr uptr kFreed = 0x4652454548454150;

  uptr size;
  uptr malloc_pc;
  uptr free_pc;
  uptr state;
};

constexpr uptr kAlignment = 16;
constexpr uptr kRightRedzone = 32;
constexpr uptr kQuarantineSlots = 1024;
constexpr uptr kLargestQuarantinedBlock = 16 << 10;

// A ring of freed blocks, in which each new one evicts the oldest.
struct GpuQuarantine {
  uptr frees;
  HeapHeader *slots[kQuarantineSlots];
};

// NOLINTBEGIN(misc-definitions-in-headers): it is weak.
extern "C" {
__attribute__((weak, visibility("hidden"))) GpuQuarantine __asan_gpu_quarantine;
}
// NOLINTEND(misc-definitions-in-headers)

GPU_INLINE uptr PaddedSize(uptr size) {
  return RoundUpTo(size, kAlignment) + kRightRedzone;
}

// The header of the block that `addr` lies in or next to, if it is at most
// `reach` bytes back.
GPU_INLINE HeapHeader *FindHeapHeader(uptr addr, uptr reach) {
  const uptr start = addr & ~(kGranule - 1);
  uptr granule = start;
  while (GetShadow(granule) != kKernelHeapHeaderMagic) {
    if (!granule || start - granule >= reach)
      return nullptr;
    granule -= kGranule;
  }
  // A redzone lies between any two headers.
  while (GetShadow(granule - kGranule) == kKernelHeapHeaderMagic)
    granule -= kGranule;
  return reinterpret_cast<HeapHeader *>(granule);
}

// The size to request from ROCm's allocator, or 0 if malloc must fail.
GPU_INLINE uptr HeapBlockSize(uptr size) {
  constexpr uptr kLargestSize = uptr{1} << 48;
  return size && size <= kLargestSize ? sizeof(HeapHeader) + PaddedSize(size)
                                      : 0;
}

// Writes the header and poisons the redzones of a block from ROCm's allocator.
// Returns the address that malloc gives to the program.
GPU_INLINE uptr SetUpHeapBlock(uptr block, uptr size, uptr pc) {
  if (!block)
    return 0;
  // Orders our shadow stores after those of the block's last owner.
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent");
  *reinterpret_cast<HeapHeader *>(block) = {size, pc, 0, HeapHeader::kLive};
  const uptr user = block + sizeof(HeapHeader);
  FillShadow(block, sizeof(HeapHeader), kKernelHeapHeaderMagic);
  // If the poison map is full, the header stays unpoisoned and free could not
  // find it. In that case, hand the block out without a header or redzones.
  if (GetShadow(block) != GetShadow(user - 1) || !GetShadow(block)) {
    FillShadow(block, sizeof(HeapHeader), 0);
    return block;
  }
  PoisonTail(user, size, PaddedSize(size), kKernelHeapRedzoneMagic);
  AfterPoisoning();
  return user;
}

// Puts the block into the quarantine. Returns the evicted block, or null.
GPU_INLINE HeapHeader *Quarantine(HeapHeader *header) {
  FillShadow(reinterpret_cast<uptr>(header + 1),
             RoundUpTo(header->size, kGranule), kKernelHeapFreeMagic);
  GpuQuarantine &ring = __asan_gpu_quarantine;
  const uptr turn = __atomic_fetch_add(&ring.frees, 1, __ATOMIC_RELAXED);
  return __atomic_exchange_n(&ring.slots[turn % kQuarantineSlots], header,
                             __ATOMIC_ACQ_REL);
}

// Returns the address to give back to ROCm, or 0.
GPU_INLINE uptr Retire(HeapHeader *header, uptr pc) {
  header->free_pc = pc;
  if (header->size <= kLargestQuarantinedBlock)
    header = Quarantine(header);
  const uptr block = reinterpret_cast<uptr>(header);
  if (block)
    FillShadow(block, sizeof(HeapHeader) + PaddedSize(header->size), 0);
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent");
  return block;
}

// The header of the block that `addr` points into, or null. The block is found
// only if `addr` is near its beginning.
GPU_INLINE HeapHeader *FindOwner(uptr addr) {
  constexpr uptr kReach = 4096;
  HeapHeader *header = FindHeapHeader(addr, kReach);
  const uptr offset = addr - reinterpret_cast<uptr>(header);
  return header && offset < sizeof(HeapHeader) + PaddedSize(header->size)
             ? header
             : nullptr;
}

// Returns the address to give back to ROCm, or 0.
GPU_INLINE uptr FreeHeapBlock(uptr addr, uptr pc) {
  if (!addr)
    return 0;
  HeapHeader *header = HasShadow(addr) ? FindOwner(addr) : nullptr;
  uptr state = 0;
  uptr block = 0;
  if (header && addr == reinterpret_cast<uptr>(header + 1)) {
    state = HeapHeader::kLive;
    if (__atomic_compare_exchange_n(&header->state, &state, HeapHeader::kFreed,
                                    false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
      block = Retire(header, pc);
  } else if (!header && HasShadow(addr)) {
    // The block has no header, so code without checks may have allocated it.
    state = HeapHeader::kLive;
    block = addr;
  }
  if (state != HeapHeader::kLive)
    __asan_gpu_report(
        pc, addr, 0,
        state == HeapHeader::kFreed ? kKernelDoubleFree : kKernelBadFree,
        false);
  return block;
}

}  // namespace __asan

#endif  // ASAN_GPU_HEAP_H
