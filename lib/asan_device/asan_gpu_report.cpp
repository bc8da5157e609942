//===-- asan_gpu_report.cpp -----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Puts an error into the mailbox.
//
//===----------------------------------------------------------------------===//

#include "asan_gpu_internal.h"

using namespace __asan;

extern "C" {
__attribute__((weak,
               visibility("protected"))) KernelControl ASAN_KERNEL_CONTROL;
}

// Clang has no builtin for it.
extern "C" uptr GetPacketIndex() __asm__("llvm.amdgcn.dispatch.id");

static GPU_INLINE uptr GetPacket() {
  return reinterpret_cast<uptr>(__builtin_amdgcn_dispatch_ptr());
}

static GPU_INLINE uptr GetKernelDescriptor() {
  constexpr uptr kOffsetInPacket = 32;
  return *reinterpret_cast<const uptr *>(GetPacket() + kOffsetInPacket);
}

static GPU_INLINE bool IsSuppressed(const KernelControl &control) {
  const auto *kernels =
      reinterpret_cast<const uptr *>(control.suppressed_kernels);
  for (uptr i = 0; i < control.suppressed_count; i++)
    if (kernels[i] == GetKernelDescriptor())
      return true;
  return false;
}

constexpr u32 kSiteIsTaken = ~0U;
constexpr u32 kMailboxIsFull = ~1U;

// Returns the index of the record, or one of the above.
static GPU_INLINE u32 ClaimRecord(KernelMailbox *mailbox, uptr site) {
  for (u32 probe = 0; probe < KernelMailbox::kRecords; probe++) {
    const u32 index = (site / 4 + probe) % KernelMailbox::kRecords;
    uptr *slot = &mailbox->records[index].site;
    uptr owner = __atomic_load_n(slot, __ATOMIC_RELAXED);
    if (!owner &&
        __atomic_compare_exchange_n(slot, &owner, site, false, __ATOMIC_ACQUIRE,
                                    __ATOMIC_RELAXED))
      return index;
    if (owner == site)
      return kSiteIsTaken;
  }
  return kMailboxIsFull;
}

// The host cannot look later: the shadow moves on, and VRAM is out of reach.
static GPU_INLINE void DescribeAddress(KernelErrorRecord *record, uptr addr,
                                       uptr size) {
  constexpr uptr kLargestDescribedBlock = 64 << 20;
  const uptr poison = FindPoison(addr, size);
  const uptr bad_byte = poison ? poison : addr;
  u8 shadow = HasShadow(bad_byte) ? *ShadowOf(bad_byte) : 0;
  if (shadow && shadow < kGranule)
    shadow = *ShadowOf(bad_byte + kGranule);
  record->bad_byte = bad_byte;
  record->shadow = shadow;
  record->size = size;

  const bool is_in_heap =
      (shadow >= kKernelHeapHeaderMagic && shadow <= kKernelHeapFreeMagic) ||
      (record->kind >= kKernelDoubleFree && HasShadow(bad_byte));
  const HeapHeader *header =
      is_in_heap ? FindHeapHeader(bad_byte, kLargestDescribedBlock) : nullptr;
  record->heap_block.beg = header ? reinterpret_cast<uptr>(header + 1) : 0;
  if (!header)
    return;
  record->heap_block.size = header->size;
  record->heap_block.malloc_pc = header->malloc_pc;
  record->heap_block.free_pc = header->free_pc;
}

static GPU_INLINE void Publish(KernelMailbox *mailbox, uptr pc, uptr addr,
                               uptr size, KernelErrorKind kind, bool is_fatal) {
  const u32 lane =
      __builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0));
  const uptr lane_mask = __builtin_amdgcn_read_exec();
  const bool is_first = lane == static_cast<u32>(__builtin_ctzll(lane_mask));
  u32 index = kSiteIsTaken;
  if (is_first)
    index = ClaimRecord(mailbox, pc);
  index = __builtin_amdgcn_readfirstlane(index);
  if (index == kSiteIsTaken)
    return;
  if (index == kMailboxIsFull) {
    __atomic_store_n(
        is_fatal ? &mailbox->lost_fatal : &mailbox->lost_recoverable, 1,
        __ATOMIC_RELAXED);
    if (is_first)
      __atomic_fetch_add(&mailbox->published, 1, __ATOMIC_RELEASE);
    return;
  }

  constexpr u32 kBits = KernelErrorRecord::kWorkItemBits;
  KernelErrorRecord *record = &mailbox->records[index];
  record->addresses[lane] = addr;
  record->work_items[lane] = __builtin_amdgcn_workitem_id_x() |
                             __builtin_amdgcn_workitem_id_y() << kBits |
                             __builtin_amdgcn_workitem_id_z() << 2 * kBits;
  // The first lane's release below must cover the other lanes' stores.
  __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "wavefront");
  __builtin_amdgcn_wave_barrier();
  if (!is_first)
    return;
  record->ticket = __atomic_fetch_add(&mailbox->tickets, 1, __ATOMIC_RELAXED);
  record->kind = kind;
  record->is_fatal = is_fatal;
  record->workgroup[0] = __builtin_amdgcn_workgroup_id_x();
  record->workgroup[1] = __builtin_amdgcn_workgroup_id_y();
  record->workgroup[2] = __builtin_amdgcn_workgroup_id_z();
  record->kernel_descriptor = GetKernelDescriptor();
  record->packet = GetPacket();
  record->packet_index = GetPacketIndex();
  record->lane_mask = lane_mask;
  DescribeAddress(record, addr, size);
  __atomic_store_n(&record->state, KernelErrorRecord::kReady, __ATOMIC_RELEASE);
  __atomic_fetch_add(&mailbox->published, 1, __ATOMIC_RELEASE);
}

GPU_INTERFACE void __asan_gpu_report(uptr pc, uptr addr, uptr size,
                                     KernelErrorKind kind, bool is_fatal) {
  const KernelControl &control = ASAN_KERNEL_CONTROL;
  // Without our host runtime there is no one to tell.
  if (!control.mailbox)
    __builtin_trap();
  if (IsSuppressed(control))
    return;
  Publish(reinterpret_cast<KernelMailbox *>(control.mailbox), pc, addr, size,
          kind, is_fatal);
  // Ending the wave keeps the access from harming what the report describes.
  // Any lane would end all, so they must be together again, the first lane
  // done. A trap would make the GPU's runtime abort before the report is out.
  __builtin_amdgcn_wave_barrier();
  if (__builtin_amdgcn_readfirstlane(is_fatal || control.halt_on_error))
    __builtin_amdgcn_endpgm();
}
