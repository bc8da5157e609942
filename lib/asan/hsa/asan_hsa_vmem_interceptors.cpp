//===-- asan_hsa_vmem_interceptors.cpp ------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Interceptors of HSA's virtual memory calls. They pass every argument on as it
// is. A reservation may be far larger than memory, so it gets no poison; its
// record explains a fault or a bad copy. An ended mapping is poisoned for as
// long as the quarantine keeps it.
//
//===----------------------------------------------------------------------===//

#include <sys/mman.h>

#include "asan/report/asan_place_text.h"
#include "asan/asan_device_rtl.h"
#include "asan/hip/asan_hip_graph_memory.h"
#include "asan/hip/asan_hip_pool_heap.h"
#include "asan/core/asan_rocm_interceptor.h"
#include "asan/core/asan_reservations.h"
#include "sanitizer_common/sanitizer_posix.h"

namespace __asan {

// Records by their first address. Thread-safe; usable when zero-initialized.
class RecordTable {
 public:
  void Put(const DeviceBlock &record) {
    SpinMutexLock lock(&device_tables_mutex);
    DeviceBlock *stored = FindLocked(record.beg);
    if (!stored || stored->beg != record.beg) {
      stored = records_.Allocate();
      index_.Insert(record.beg, stored);
    }
    *stored = record;
  }

  bool Find(uptr addr, DeviceBlock *record) {
    SpinMutexLock lock(&device_tables_mutex);
    const DeviceBlock *stored = FindLocked(addr);
    if (stored)
      *record = *stored;
    return stored;
  }

  bool Take(uptr beg, DeviceBlock *record) {
    SpinMutexLock lock(&device_tables_mutex);
    DeviceBlock *stored = FindLocked(beg);
    if (!stored || stored->beg != beg)
      return false;
    *record = *stored;
    EraseLocked(stored);
    return true;
  }

  void Clear() {
    SpinMutexLock lock(&device_tables_mutex);
    while (DeviceBlock *stored = index_.Floor(~uptr{0})) EraseLocked(stored);
  }

 private:
  DeviceBlock *FindLocked(uptr addr) {
    DeviceBlock *stored = index_.Floor(addr);
    return stored && stored->Contains(addr) ? stored : nullptr;
  }

  void EraseLocked(DeviceBlock *stored) {
    index_.Erase(stored->beg);
    records_.Free(stored);
  }

  RecordPool<DeviceBlock> records_;
  AddressMap<DeviceBlock> index_;
};

static RecordTable reservations;
static RecordTable memory_handles;  // Each as one byte at the handle's value.

bool FindReservation(uptr addr, DeviceBlock *reservation) {
  return reservations.Find(addr, reservation) &&
         !(reservation->source.flags & kHsaReservationIsPlainMemory);
}

void ForgetReservation(uptr beg) {
  DeviceBlock reservation;
  reservations.Take(beg, &reservation);
}

void ForgetReservations() {
  reservations.Clear();
  memory_handles.Clear();
}

static HsaStatus NoteReservation(HsaStatus status, void *const *ptr, uptr size,
                                 u64 flags, const StackTrace &stack) {
  if (status != kHsaSuccess || !size || !DeviceChecksAreOn())
    return status;
  DeviceBlock reservation = DescribeMapping(
      DeviceBlockKind::kReservation, reinterpret_cast<uptr>(*ptr), size, stack);
  reservation.source.flags = static_cast<u32>(flags);
  reservations.Put(reservation);
  return status;
}

// Returns the size of the mapping at `beg`, or 0 if there is none.
static uptr QuarantineMapping(uptr beg, ThreadAndStack end) {
  const uptr size = GetDeviceAllocator().WithBooks([&](auto &books) -> uptr {
    DeviceBlock *block = books.Find(beg);
    if (!block || block->beg != beg || block->state != DeviceBlock::kLive ||
        KindOf(*block) != DeviceBlockKind::kMapping)
      return 0;
    MarkDeviceChunkFreed(block, end);
    block->state = DeviceBlock::kBeingFreed;
    return block->size;
  });
  if (size)
    GetDeviceAllocator().FinishFree(beg);
  return size;
}

// Their poison must go before the addresses can get another use.
static void ForgetEndedMappings(uptr reservation_beg) {
  DeviceBlock reservation;
  if (!reservations.Find(reservation_beg, &reservation))
    return;
  GetDeviceAllocator().WithBooks([&](auto &books) {
    uptr end = reservation.End();
    while (DeviceBlock *block = books.FindLast(reservation.beg, end)) {
      end = block->RealBeg();
      if (block->state == DeviceBlock::kQuarantined &&
          KindOf(*block) == DeviceBlockKind::kMapping)
        books.Remove(block);
    }
  });
}

// Runs the real call that ends the `kind` of thing at `beg`. The record is
// taken out first, as another thread may get the same value right afterwards.
template <class RealCall>
static HsaStatus EndRecord(RecordTable &table, DeviceBlockKind kind, uptr beg,
                           BufferedStackTrace *stack, RealCall real_call) {
  DeviceBlock record;
  const bool known = table.Take(beg, &record);
  const HsaStatus status = real_call();
  if (known && status == kHsaSuccess) {
    MarkDeviceChunkFreed(&record, RecordStack(*stack));
    GetDeviceAllocator().WithBooks(
        [&](auto &books) { books.history().Add(record); });
  } else if (known) {
    table.Put(record);
  } else if (status == kHsaInvalidAllocation &&
             GetDeviceAllocator().FindFormer(beg, &record) &&
             record.beg == beg && KindOf(record) == kind) {
    ReportInvalidDeviceFree(record, beg, stack);
  }
  return status;
}

// Some versions unmap the CPU's view and leave a hole in the reservation. If
// other memory moved in, a use after the unmap would no longer fault.
static void KeepAddressesReserved(void *ptr, uptr size) {
  const uptr mapped = internal_mmap(
      ptr, size, PROT_NONE,
      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_FIXED_NOREPLACE, -1, 0);
  // Kernels before 4.17 take the address as a hint.
  if (!internal_iserror(mapped) && mapped != reinterpret_cast<uptr>(ptr))
    internal_munmap(reinterpret_cast<void *>(mapped), size);
}

}  // namespace __asan

using namespace __asan;

HSA_INTERCEPTOR(hsa_amd_vmem_address_reserve, void **ptr, uptr size,
                u64 address, u64 flags) {
  HSA_INTERCEPTOR_ENTER(hsa_amd_vmem_address_reserve);
  GET_STACK_TRACE_DEVICE;
  return NoteReservation(
      real::hsa_amd_vmem_address_reserve(ptr, size, address, flags), ptr, size,
      flags, stack);
}

HSA_INTERCEPTOR(hsa_amd_vmem_address_reserve_align, void **ptr, uptr size,
                u64 address, u64 alignment, u64 flags) {
  HSA_INTERCEPTOR_ENTER(hsa_amd_vmem_address_reserve_align);
  GET_STACK_TRACE_DEVICE;
  return NoteReservation(real::hsa_amd_vmem_address_reserve_align(
                             ptr, size, address, alignment, flags),
                         ptr, size, flags, stack);
}

HSA_INTERCEPTOR(hsa_amd_vmem_address_free, void *ptr, uptr size) {
  HSA_INTERCEPTOR_ENTER(hsa_amd_vmem_address_free);
  GET_STACK_TRACE_DEVICE;
  ForgetEndedMappings(reinterpret_cast<uptr>(ptr));
  ForgetPoolHeap(reinterpret_cast<uptr>(ptr));
  ForgetGraphAllocation(reinterpret_cast<uptr>(ptr));
  return EndRecord(reservations, DeviceBlockKind::kReservation,
                   reinterpret_cast<uptr>(ptr), &stack,
                   [&] { return real::hsa_amd_vmem_address_free(ptr, size); });
}

HSA_INTERCEPTOR(hsa_amd_vmem_handle_create, HsaHandle pool, uptr size, u32 type,
                u64 flags, HsaHandle *handle) {
  HSA_INTERCEPTOR_ENTER(hsa_amd_vmem_handle_create);
  GET_STACK_TRACE_DEVICE;
  const HsaStatus status = GetDeviceAllocator().RetryWithoutQuarantine([&] {
    return real::hsa_amd_vmem_handle_create(pool, size, type, flags, handle);
  });
  if (status == kHsaSuccess && DeviceChecksAreOn())
    memory_handles.Put(
        DescribeMapping(DeviceBlockKind::kMemoryHandle, *handle, 1, stack));
  return status;
}

// A handle may have been retained, so only the runtime's refusal tells that a
// release is one too many.
HSA_INTERCEPTOR(hsa_amd_vmem_handle_release, HsaHandle handle) {
  HSA_INTERCEPTOR_ENTER(hsa_amd_vmem_handle_release);
  GET_STACK_TRACE_DEVICE;
  return EndRecord(memory_handles, DeviceBlockKind::kMemoryHandle, handle,
                   &stack,
                   [&] { return real::hsa_amd_vmem_handle_release(handle); });
}

HSA_INTERCEPTOR(hsa_amd_vmem_map, void *ptr, uptr size, uptr offset,
                HsaHandle handle, u64 flags) {
  HSA_INTERCEPTOR_ENTER(hsa_amd_vmem_map);
  GET_STACK_TRACE_DEVICE;
  const HsaStatus status =
      real::hsa_amd_vmem_map(ptr, size, offset, handle, flags);
  if (status == kHsaSuccess && DeviceChecksAreOn() &&
      !IsInPoolHeap(reinterpret_cast<uptr>(ptr)))
    GetDeviceAllocator().Adopt(FitToGraphAllocation(DescribeMapping(
        DeviceBlockKind::kMapping, reinterpret_cast<uptr>(ptr), size, stack)));
  return status;
}

HSA_INTERCEPTOR(hsa_amd_vmem_unmap, void *ptr, uptr size) {
  HSA_INTERCEPTOR_ENTER(hsa_amd_vmem_unmap);
  GET_STACK_TRACE_DEVICE;
  EndBlocksInPoolHeap(reinterpret_cast<uptr>(ptr), size, stack);
  const HsaStatus status = real::hsa_amd_vmem_unmap(ptr, size);
  if (status != kHsaSuccess)
    return status;
  const ThreadAndStack end = RecordStack(stack);
  // Newer versions unmap adjacent mappings in one call.
  const uptr beg = reinterpret_cast<uptr>(ptr);
  for (uptr done = 0, step = 1; done < size && step; done += step)
    step = QuarantineMapping(beg + done, end);
  KeepAddressesReserved(ptr, size);
  return status;
}
