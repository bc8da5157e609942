//===-- asan_gpu_heap.cpp -------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Device-side malloc and free: ROCm's own, with redzones and a quarantine.
//
//   | HeapHeader | the user's bytes | right redzone |
//
//===----------------------------------------------------------------------===//

#include "asan_gpu_internal.h"

using namespace __asan;

extern "C" uptr __ockl_dm_alloc(uptr size);
extern "C" void __ockl_dm_dealloc(uptr addr);

constexpr uptr kAlignment = 16;
constexpr uptr kRightRedzone = 32;
constexpr uptr kQuarantineSlots = 1024;
constexpr uptr kLargestQuarantinedBlock = 16 << 10;

// A ring in which each free takes the place of the oldest.
struct GpuQuarantine {
  uptr frees;
  HeapHeader *slots[kQuarantineSlots];
};

extern "C" {
__attribute__((weak, visibility("hidden"))) GpuQuarantine __asan_gpu_quarantine;
}

static GPU_INLINE uptr PaddedSize(uptr size) {
  return RoundUpTo(size, kAlignment) + kRightRedzone;
}

GPU_INTERFACE uptr __asan_malloc_impl(uptr size, uptr pc) {
  constexpr uptr kLargestSize = uptr{1} << 48;
  if (!size || size > kLargestSize)
    return 0;
  const uptr block = __ockl_dm_alloc(sizeof(HeapHeader) + PaddedSize(size));
  if (!block)
    return 0;
  // Orders our shadow stores after those of the block's last owner.
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "agent");
  *reinterpret_cast<HeapHeader *>(block) = {size, pc, 0, HeapHeader::kLive};
  const uptr user = block + sizeof(HeapHeader);
  FillShadow(block, sizeof(HeapHeader), kKernelHeapHeaderMagic);
  PoisonTail(user, size, PaddedSize(size), kKernelHeapRedzoneMagic);
  return user;
}

// Swaps the block for an older one, or for null.
static GPU_INLINE HeapHeader *Quarantine(HeapHeader *header) {
  FillShadow(reinterpret_cast<uptr>(header + 1),
             RoundUpTo(header->size, kGranule), kKernelHeapFreeMagic);
  GpuQuarantine &ring = __asan_gpu_quarantine;
  const uptr turn = __atomic_fetch_add(&ring.frees, 1, __ATOMIC_RELAXED);
  return __atomic_exchange_n(&ring.slots[turn % kQuarantineSlots], header,
                             __ATOMIC_ACQ_REL);
}

// Returns the address to give back to ROCm, or 0.
static GPU_INLINE uptr Retire(HeapHeader *header, uptr pc) {
  header->free_pc = pc;
  if (header->size <= kLargestQuarantinedBlock)
    header = Quarantine(header);
  const uptr block = reinterpret_cast<uptr>(header);
  if (block)
    FillShadow(block, sizeof(HeapHeader) + PaddedSize(header->size), 0);
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "agent");
  return block;
}

// The block of ours that `addr` points into, if it is near the beginning.
static GPU_INLINE HeapHeader *FindOwner(uptr addr) {
  constexpr uptr kReach = 4096;
  HeapHeader *header = FindHeapHeader(addr, kReach);
  const uptr offset = addr - reinterpret_cast<uptr>(header);
  return header && offset < sizeof(HeapHeader) + PaddedSize(header->size)
             ? header
             : nullptr;
}

GPU_INTERFACE void __asan_free_impl(uptr addr, uptr pc) {
  if (!addr)
    return;
  HeapHeader *header = HasShadow(addr) ? FindOwner(addr) : nullptr;
  uptr state = 0;
  uptr block = 0;
  if (header && addr == reinterpret_cast<uptr>(header + 1)) {
    state = HeapHeader::kLive;
    if (__atomic_compare_exchange_n(&header->state, &state, HeapHeader::kFreed,
                                    false, __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
      block = Retire(header, pc);
  } else if (!header && HasShadow(addr)) {
    // Code without checks may have allocated it.
    state = HeapHeader::kLive;
    block = addr;
  }
  if (state != HeapHeader::kLive)
    __asan_gpu_report(
        pc, addr, 0,
        state == HeapHeader::kFreed ? kKernelDoubleFree : kKernelBadFree,
        false);
  if (block)
    __ockl_dm_dealloc(block);
}
