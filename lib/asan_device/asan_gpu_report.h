//===-- asan_gpu_report.h ---------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The GPU's side of the mailbox: applies suppressions, writes an error's record
// for the host, and ends the wave if the error is fatal.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_GPU_REPORT_H
#define ASAN_GPU_REPORT_H

#include "asan_gpu_heap.h"

namespace __asan {

// NOLINTBEGIN(misc-definitions-in-headers): it is weak.
extern "C" {
__attribute__((weak, used,
               visibility("protected"))) KernelControl ASAN_KERNEL_CONTROL;
}
// NOLINTEND(misc-definitions-in-headers)

// The index of this dispatch's packet in its queue. Clang has no builtin for
// this intrinsic.
extern "C" uptr GetPacketIndex() __asm__("llvm.amdgcn.dispatch.id");

GPU_INLINE uptr GetPacket() {
  return reinterpret_cast<uptr>(__builtin_amdgcn_dispatch_ptr());
}

GPU_INLINE uptr GetKernelDescriptor() {
  return *reinterpret_cast<const uptr *>(GetPacket() + kDescriptorInPacket);
}

GPU_INLINE KernelMailbox *GetMailbox() {
  return reinterpret_cast<KernelMailbox *>(ASAN_KERNEL_CONTROL.mailbox);
}

GPU_INLINE u32 PackWorkItem(u32 x, u32 y, u32 z) {
  constexpr u32 kBits = KernelErrorRecord::kWorkItemBits;
  return x | y << kBits | z << 2 * kBits;
}

GPU_INLINE u32 GetWorkItem() {
  return PackWorkItem(__builtin_amdgcn_workitem_id_x(),
                      __builtin_amdgcn_workitem_id_y(),
                      __builtin_amdgcn_workitem_id_z());
}

template <class Record>
GPU_INLINE void DescribeDispatch(Record *record) {
  record->workgroup[0] = __builtin_amdgcn_workgroup_id_x();
  record->workgroup[1] = __builtin_amdgcn_workgroup_id_y();
  record->workgroup[2] = __builtin_amdgcn_workgroup_id_z();
  record->kernel_descriptor = GetKernelDescriptor();
  record->packet = GetPacket();
  record->packet_index = GetPacketIndex();
}

GPU_INLINE void CopyWords(u32 *to, uptr from, u32 count) {
#pragma nounroll
  for (u32 i = 0; i < count; i++)
    to[i] = reinterpret_cast<const u32 *>(from)[i];
}

GPU_INLINE void CopyDispatch(KernelMailbox *mailbox, uptr site, u32 ticket) {
  DispatchCopy *copy =
      &mailbox->dispatches[ticket % KernelMailbox::kDispatches];
  copy->site = site;
  copy->ticket = ticket;
  CopyWords(copy->packet, GetPacket(), sizeof(copy->packet) / sizeof(u32));
  const uptr arguments =
      *reinterpret_cast<const uptr *>(GetPacket() + kArgumentsInPacket);
  const u32 size = *reinterpret_cast<const u32 *>(GetKernelDescriptor() +
                                                  kArgumentBytesInDescriptor);
  const u32 bytes = arguments ? Min(size, sizeof(copy->arguments)) : 0;
  copy->argument_bytes = bytes;
  CopyWords(copy->arguments, arguments,
            (bytes + sizeof(u32) - 1) / sizeof(u32));
}

GPU_INLINE bool IsSkipped(const SkippedLaunches &skipped) {
  if (__atomic_load_n(&skipped.includes_all, __ATOMIC_ACQUIRE))
    return true;
#pragma nounroll
  for (u32 i = 0; i < skipped.queue_count; i++) {
    const SkippedLaunches::Queue &queue = skipped.queues[i];
    if (GetPacket() - queue.ring < queue.ring_size)
      return GetPacketIndex() < queue.first_checked_packet;
  }
  return false;
}

GPU_INLINE bool IsSuppressed(const KernelControl &control) {
  const auto *kernels =
      reinterpret_cast<const uptr *>(control.suppressed_kernels);
  for (uptr i = 0; i < control.suppressed_count; i++)
    if (kernels[i] == GetKernelDescriptor())
      return true;
  return IsSkipped(GetMailbox()->skipped);
}

// Asks the host to warn that this kernel was not fully checked. Only the first
// kernel is recorded for each cause.
GPU_INLINE void NoteUnchecked(UncheckedCause cause) {
  KernelMailbox *mailbox = GetMailbox();
  uptr *slot = &mailbox->unchecked_kernels[cause];
  uptr none = 0;
  if (mailbox && !__atomic_load_n(slot, __ATOMIC_RELAXED) &&
      __atomic_compare_exchange_n(slot, &none, GetKernelDescriptor(), false,
                                  __ATOMIC_RELAXED, __ATOMIC_RELAXED))
    __atomic_fetch_add(&mailbox->published, 1, __ATOMIC_RELEASE);
}

constexpr u32 kSiteIsTaken = ~0U;
constexpr u32 kMailboxIsFull = ~1U;

// Returns the index of the claimed record, kSiteIsTaken or kMailboxIsFull.
GPU_INLINE u32 ClaimRecord(KernelMailbox *mailbox, uptr site) {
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

// Copies the facts about the bad byte into the record. The host cannot look
// them up later, since the shadow may have changed and VRAM is out of its
// reach.
GPU_INLINE void DescribeBadByte(KernelErrorRecord *record, uptr bad_byte,
                                u8 shadow) {
  constexpr uptr kLargestDescribedBlock = 64 << 20;
  record->bad_byte = bad_byte;
  record->shadow = shadow;
  const bool is_in_heap =
      (shadow >= kKernelHeapHeaderMagic && shadow <= kKernelHeapFreeMagic) ||
      ((record->kind == kKernelDoubleFree || record->kind == kKernelBadFree) &&
       HasShadow(bad_byte));
  const HeapHeader *header =
      is_in_heap ? FindHeapHeader(bad_byte, kLargestDescribedBlock) : nullptr;
  record->heap_block.beg = header ? reinterpret_cast<uptr>(header + 1) : 0;
  if (!header)
    return;
  record->heap_block.size = header->size;
  record->heap_block.malloc_pc = header->malloc_pc;
  record->heap_block.free_pc = header->free_pc;
}

// Fills and publishes the site's record, unless the site already has one.
// `describe` runs on the first active lane, and gets the record and its
// details.
template <class Describe>
GPU_INLINE void Publish(KernelMailbox *mailbox, uptr site, uptr addr, uptr size,
                        KernelErrorKind kind, bool is_fatal,
                        Describe describe) {
  const u32 lane =
      __builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0));
  const uptr lane_mask = __builtin_amdgcn_read_exec();
  const bool is_first = lane == static_cast<u32>(__builtin_ctzll(lane_mask));
  u32 index = kSiteIsTaken;
  if (is_first)
    index = ClaimRecord(mailbox, site);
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

  KernelErrorRecord *record = &mailbox->records[index];
  record->addresses[lane] = addr;
  record->work_items[lane] = GetWorkItem();
  // The first lane's release below must cover the other lanes' stores.
  __builtin_amdgcn_fence(__ATOMIC_ACQ_REL, "wavefront");
  __builtin_amdgcn_wave_barrier();
  if (!is_first)
    return;
  const u32 ticket = __atomic_fetch_add(&mailbox->tickets, 1, __ATOMIC_RELAXED);
  record->ticket = ticket;
  record->kind = kind;
  record->is_fatal = is_fatal;
  DescribeDispatch(record);
  record->lane_mask = lane_mask;
  record->size = size;
  describe(record, &mailbox->details[index]);
  CopyDispatch(mailbox, site, ticket);
  __atomic_store_n(&record->state, KernelErrorRecord::kReady, __ATOMIC_RELEASE);
  __atomic_fetch_add(&mailbox->published, 1, __ATOMIC_RELEASE);
}

// Reports an error for the active lanes. Ends the wave, unless the program may
// go on after the error.
template <class Describe>
GPU_INLINE void ReportError(uptr site, uptr addr, uptr size,
                            KernelErrorKind kind, bool is_fatal,
                            Describe describe) {
  const KernelControl &control = ASAN_KERNEL_CONTROL;
  // Without our host runtime there is no mailbox, so a trap is the only way to
  // show the error.
  if (!control.mailbox)
    __builtin_trap();
  if (IsSuppressed(control))
    return;
  Publish(GetMailbox(), site, addr, size, kind, is_fatal, describe);
  // Ending the wave keeps the bad access from corrupting what the report
  // describes. Any lane that ends the wave ends all lanes, so they reconverge
  // here, after the first lane has finished the record. A trap would make the
  // GPU's runtime abort before the report is printed.
  __builtin_amdgcn_wave_barrier();
  if (__builtin_amdgcn_readfirstlane(is_fatal || control.halt_on_error))
    __builtin_amdgcn_endpgm();
}

}  // namespace __asan

#endif  // ASAN_GPU_REPORT_H
