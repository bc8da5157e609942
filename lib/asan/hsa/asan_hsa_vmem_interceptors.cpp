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

#include "asan/check/asan_bad_free.h"
#include "asan/core/asan_block_kind.h"
#include "asan/core/asan_block_listener.h"
#include "asan/core/asan_block_states.h"
#include "asan/core/asan_blocks.h"
#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_reservations.h"
#include "asan/core/asan_rocm_interceptor.h"
#include "sanitizer_common/sanitizer_amdgpu_topology.h"
#include "sanitizer_common/sanitizer_device_guards.h"

namespace __asan {

static HsaStatus NoteReservation(HsaStatus status, void *const *ptr, uptr size,
                                 u64 flags, const StackTrace &stack) {
  if (status != kHsaSuccess || !size || !DeviceChecksAreOn())
    return status;
  DeviceBlock reservation = DescribeMapping(
      DeviceBlockKind::kReservation, reinterpret_cast<uptr>(*ptr), size, stack);
  reservation.source.flags = static_cast<u32>(flags);
  Reservations().Put(reservation);
  return status;
}

// The poison of the reservation's unmapped ranges must be cleared before their
// addresses can be reused.
static void ForgetEndedMappingsIn(uptr reservation_beg) {
  DeviceBlock reservation;
  if (Reservations().Find(reservation_beg, &reservation))
    ForgetEndedMappings(reservation.beg, reservation.End());
}

// Runs the real call that frees the reservation or memory handle `beg`. The
// record is taken out first, since another thread may get the same value right
// afterwards.
template <class RealCall>
static HsaStatus EndRecord(BlockTable &table, DeviceBlockKind kind, uptr beg,
                           BufferedStackTrace *stack, RealCall real_call) {
  DeviceBlock record;
  const bool known = table.Take(beg, &record);
  const HsaStatus status = real_call();
  if (known && status == kHsaSuccess) {
    MarkReleased(&record, RecordStack(*stack));
    AddToHistory(record);
  } else if (known) {
    table.Put(record);
  } else if (status == kHsaInvalidAllocation &&
             GetDeviceAllocator().FindFormer(beg, &record) &&
             record.beg == beg && KindOf(record) == kind) {
    ReportInvalidDeviceFree(record, beg, stack);
  }
  return status;
}

// Some versions of ROCr unmap the CPU's view and leave a hole in the
// reservation. If other memory were mapped there, a use after the unmap would
// not fault.
static void KeepAddressesReserved(void *ptr, uptr size) {
  ReserveAddresses(reinterpret_cast<uptr>(ptr), size);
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
  ForgetEndedMappingsIn(reinterpret_cast<uptr>(ptr));
  block_listener.before_reservation_free(reinterpret_cast<uptr>(ptr));
  return EndRecord(Reservations(), DeviceBlockKind::kReservation,
                   reinterpret_cast<uptr>(ptr), &stack,
                   [&] { return real::hsa_amd_vmem_address_free(ptr, size); });
}

HSA_INTERCEPTOR(hsa_amd_vmem_handle_create, HsaHandle pool, uptr size, u32 type,
                u64 flags, HsaHandle *handle) {
  HSA_INTERCEPTOR_ENTER(hsa_amd_vmem_handle_create);
  GET_STACK_TRACE_DEVICE;
  const HsaStatus status = GetDeviceAllocator().RetryWithoutQuarantine(
      GetAmdgpuTopology().DeviceOfPool(pool), [&] {
        return real::hsa_amd_vmem_handle_create(pool, size, type, flags,
                                                handle);
      });
  if (status == kHsaSuccess && DeviceChecksAreOn())
    MemoryHandles().Put(
        DescribeMapping(DeviceBlockKind::kMemoryHandle, *handle, 1, stack));
  return status;
}

// A handle may have been retained, so only the runtime's refusal tells that a
// release is one too many.
HSA_INTERCEPTOR(hsa_amd_vmem_handle_release, HsaHandle handle) {
  HSA_INTERCEPTOR_ENTER(hsa_amd_vmem_handle_release);
  GET_STACK_TRACE_DEVICE;
  return EndRecord(MemoryHandles(), DeviceBlockKind::kMemoryHandle, handle,
                   &stack,
                   [&] { return real::hsa_amd_vmem_handle_release(handle); });
}

HSA_INTERCEPTOR(hsa_amd_vmem_map, void *ptr, uptr size, uptr offset,
                HsaHandle handle, u64 flags) {
  HSA_INTERCEPTOR_ENTER(hsa_amd_vmem_map);
  GET_STACK_TRACE_DEVICE;
  const HsaStatus status =
      real::hsa_amd_vmem_map(ptr, size, offset, handle, flags);
  if (status != kHsaSuccess || !DeviceChecksAreOn())
    return status;
  DeviceBlock mapping = DescribeMapping(
      DeviceBlockKind::kMapping, reinterpret_cast<uptr>(ptr), size, stack);
  if (block_listener.on_map(&mapping))
    AdoptMapping(mapping);
  return status;
}

HSA_INTERCEPTOR(hsa_amd_vmem_unmap, void *ptr, uptr size) {
  HSA_INTERCEPTOR_ENTER(hsa_amd_vmem_unmap);
  GET_STACK_TRACE_DEVICE;
  block_listener.before_unmap(reinterpret_cast<uptr>(ptr), size, stack);
  const HsaStatus status = real::hsa_amd_vmem_unmap(ptr, size);
  if (status != kHsaSuccess)
    return status;
  const ThreadAndStack end = RecordStack(stack);
  // Newer versions of ROCr unmap adjacent mappings in one call.
  const uptr beg = reinterpret_cast<uptr>(ptr);
  for (uptr done = 0, step = 1; done < size && step; done += step)
    step = QuarantineMapping(DeviceBlockKind::kMapping, beg + done, end);
  KeepAddressesReserved(ptr, size);
  return status;
}
