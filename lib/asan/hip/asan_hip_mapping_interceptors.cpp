//===-- asan_hip_mapping_interceptors.cpp ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Interceptors of HIP's IPC and virtual memory calls. The HSA interceptors
// register what these calls map. The interceptors here supply the application's
// stack, and catch the mistakes that HIP would hide or crash on.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_block_kind.h"
#include "asan/core/asan_block_states.h"
#include "asan/core/asan_blocks.h"
#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_hip_types.h"
#include "asan/core/asan_reservations.h"
#include "asan/core/asan_table.h"
#include "asan/hip/asan_hip_access.h"
#include "asan/hip/asan_hip_blocks.h"
#include "asan/hip/asan_hip_free.h"
#include "asan/hip/asan_hip_leaks.h"
#include "asan/hip/asan_hip_pool_quarantine.h"
#include "asan/hip/asan_hip_report.h"
#include "asan/kernel/asan_kernel_mailbox.h"
#include "sanitizer_common/sanitizer_posix.h"

using namespace __asan;

namespace {

// The memory of a handle lives until it has neither references nor mappings.
struct MemoryHandle {
  uptr key;
  uptr references;
  uptr releases_under_way;
  uptr mappings;
  DeviceBlock description;
};

struct HandleMapping {
  uptr key;
  uptr size;
  const void *handle;
};

}  // namespace

static RecordTable<MemoryHandle> handles;
static RecordTable<HandleMapping> mappings;

#define ENTER_WITH_STACK(name, ...)         \
  HIP_INTERCEPTOR_ENTER(name, __VA_ARGS__); \
  BufferedStackTrace stack;                 \
  call.UnwindInto(&stack)

HIP_INTERCEPTOR(hipIpcGetMemHandle, HipIpcHandle *handle, void *ptr) {
  HIP_INTERCEPTOR_ENTER(hipIpcGetMemHandle, handle, ptr);
  const uptr addr = reinterpret_cast<uptr>(ptr);
  DeviceBlock block;
  if (GetDeviceAllocator().Find(addr, &block) && block.IsFreed() &&
      ReportHipBlockAccess(call, block, addr, /*size=*/0, /*is_write=*/false))
    return RefuseHipCall();
  return REAL_HIP(hipIpcGetMemHandle)(handle, ptr);
}

HIP_INTERCEPTOR(hipIpcOpenMemHandle, void **ptr, HipIpcHandle handle,
                u32 flags) {
  ENTER_WITH_STACK(hipIpcOpenMemHandle, ptr, handle, flags);
  const HipError error = REAL_HIP(hipIpcOpenMemHandle)(ptr, handle, flags);
  // The exporter may have named any byte of its block.
  DeviceBlock block;
  if (error == kHipSuccess &&
      GetDeviceAllocator().Find(reinterpret_cast<uptr>(*ptr), &block) &&
      KindOf(block) == DeviceBlockKind::kIpcImport)
    ClaimHipBlock(reinterpret_cast<void *>(block.beg), HipOrigin::kIpc);
  return error;
}

HIP_INTERCEPTOR(hipIpcCloseMemHandle, void *ptr) {
  ENTER_WITH_STACK(hipIpcCloseMemHandle, ptr);
  if (ReportIfBadRelease(call, ptr, HipOrigin::kIpc))
    return RefuseHipCall();
  const HipError error = REAL_HIP(hipIpcCloseMemHandle)(ptr);
  ReportPendingKernelErrors();
  return error;
}

// HIP drops the offset that ROCr gives with the dmabuf, so the importer would
// take the left redzone for the start of the block.
HIP_INTERCEPTOR(hipMemGetHandleForAddressRange, int *dmabuf, void *ptr,
                uptr size, u32 type, u64 flags) {
  HIP_INTERCEPTOR_ENTER(hipMemGetHandleForAddressRange, dmabuf, ptr, size, type,
                        flags);
  if (!CheckHipAccess(call, Reading(Bytes(ptr, 1))))
    return RefuseHipCall();
  const HipError error =
      REAL_HIP(hipMemGetHandleForAddressRange)(dmabuf, ptr, size, type, flags);
  DeviceBlock block;
  if (error != kHipSuccess ||
      !GetDeviceAllocator().Find(reinterpret_cast<uptr>(ptr), &block) ||
      !block.MemoryOffset())
    return error;
  internal_close(*dmabuf);
  *dmabuf = -1;
  Report(
      "WARNING: AddressSanitizer: hipMemGetHandleForAddressRange fails for the "
      "%zu-byte block at %p: its dmabuf would begin with the block's left "
      "redzone. Set ASAN_OPTIONS=device_left_redzone=0 to share it.\n",
      block.size, reinterpret_cast<void *>(block.beg));
  return RefuseHipCall();
}

HIP_INTERCEPTOR(hipMemAddressReserve, void **ptr, uptr size, uptr alignment,
                void *address, u64 flags) {
  ENTER_WITH_STACK(hipMemAddressReserve, ptr, size, alignment, address, flags);
  return REAL_HIP(hipMemAddressReserve)(ptr, size, alignment, address, flags);
}

// Finds the record of what was last freed at `ptr`, if that was of this kind.
static bool FindFreed(DeviceBlockKind kind, const void *ptr,
                      DeviceBlock *block) {
  const uptr addr = reinterpret_cast<uptr>(ptr);
  return DeviceChecksAreOn() && GetDeviceAllocator().FindFormer(addr, block) &&
         block->beg == addr && KindOf(*block) == kind;
}

HIP_INTERCEPTOR(hipMemAddressFree, void *ptr, uptr size) {
  ENTER_WITH_STACK(hipMemAddressFree, ptr, size);
  const uptr addr = reinterpret_cast<uptr>(ptr);
  DeviceBlock block;
  const bool is_bad =
      FindReservation(addr, &block)
          ? addr != block.beg
          : FindFreed(DeviceBlockKind::kReservation, ptr, &block);
  if (is_bad && ReportBadHipFree(call, block, addr))
    return RefuseHipCall();
  return REAL_HIP(hipMemAddressFree)(ptr, size);
}

static HipError AddReference(HipError error, void *const *handle,
                             const StackTrace &stack) {
  if (error != kHipSuccess || !handle || !*handle)
    return error;
  const DeviceBlock description =
      DescribeMapping(DeviceBlockKind::kMemoryHandle,
                      reinterpret_cast<uptr>(*handle), 1, stack);
  const TableLock lock(&handles);
  MemoryHandle *record = handles.FindOrAdd(*handle);
  // Treat the handle as new if all earlier references are being released: one
  // of those releases may already have freed the old handle of this value.
  if (record->references++ == record->releases_under_way)
    record->description = description;
  return error;
}

// Returns whether the handle's memory is gone.
static bool EraseIfUnusedLocked(MemoryHandle *record)
    SANITIZER_REQUIRES(handles) {
  if (record->references || record->mappings)
    return false;
  AddToHistory(record->description);
  handles.Erase(record);
  return true;
}

HIP_INTERCEPTOR(hipMemCreate, void **handle, uptr size, const void *properties,
                u64 flags) {
  ENTER_WITH_STACK(hipMemCreate, handle, size, properties, flags);
  const HipError error = WithAllMemory(nullptr, nullptr, [&] {
    return REAL_HIP(hipMemCreate)(handle, size, properties, flags);
  });
  if (error == kHipSuccess && handle && *handle)
    NoteHipAllocation(*handle, size, RecordStack(stack));
  return AddReference(error, handle, stack);
}

HIP_INTERCEPTOR(hipMemImportFromShareableHandle, void **handle, void *os_handle,
                u32 type) {
  ENTER_WITH_STACK(hipMemImportFromShareableHandle, handle, os_handle, type);
  return AddReference(
      REAL_HIP(hipMemImportFromShareableHandle)(handle, os_handle, type),
      handle, stack);
}

HIP_INTERCEPTOR(hipMemRetainAllocationHandle, void **handle, void *ptr) {
  ENTER_WITH_STACK(hipMemRetainAllocationHandle, handle, ptr);
  return AddReference(REAL_HIP(hipMemRetainAllocationHandle)(handle, ptr),
                      handle, stack);
}

// Runs `change` on the handle's record, if it has one.
template <class Change>
static void ChangeHandle(const void *handle, Change change) {
  bool is_gone = false;
  {
    const TableLock lock(&handles);
    if (MemoryHandle *record = handles.Find(handle)) {
      change(record);
      is_gone = EraseIfUnusedLocked(record);
    }
  }
  if (is_gone)
    NoteHipFree(handle);
}

HIP_INTERCEPTOR(hipMemRelease, void *handle) {
  ENTER_WITH_STACK(hipMemRelease, handle);
  const ThreadAndStack release = RecordStack(stack);
  DeviceBlock known = {};
  bool is_counted = false;
  ChangeHandle(handle, [&](MemoryHandle *record) {
    known = record->description;
    is_counted = record->references > record->releases_under_way;
    record->releases_under_way += is_counted;
  });
  if (!is_counted &&
      (known.beg ||
       FindFreed(DeviceBlockKind::kMemoryHandle, handle, &known)) &&
      ReportBadHipFree(call, known, known.beg))
    return RefuseHipCall();
  const HipError error = REAL_HIP(hipMemRelease)(handle);
  if (is_counted)
    ChangeHandle(handle, [&](MemoryHandle *record) {
      record->releases_under_way--;
      if (error == kHipSuccess && !--record->references)
        MarkReleased(&record->description, release);
    });
  return error;
}

HIP_INTERCEPTOR(hipMemMap, void *ptr, uptr size, uptr offset, void *handle,
                u64 flags) {
  ENTER_WITH_STACK(hipMemMap, ptr, size, offset, handle, flags);
  const HipError error = REAL_HIP(hipMemMap)(ptr, size, offset, handle, flags);
  if (error != kHipSuccess)
    return error;
  ClaimHipBlock(ptr, HipOrigin::kMapping);
  const TableLock handles_lock(&handles), mappings_lock(&mappings);
  MemoryHandle *record = handles.Find(handle);
  if (record && !mappings.Find(ptr)) {
    record->mappings++;
    *mappings.FindOrAdd(ptr) = {reinterpret_cast<uptr>(ptr), size, handle};
  }
  return error;
}

// Moves the adjacent mappings that start at `beg` out of the table.
static void TakeMappings(uptr beg, uptr size,
                         InternalMmapVector<HandleMapping> *taken) {
  const TableLock lock(&mappings);
  for (uptr done = 0; done < size; done += taken->back().size) {
    HandleMapping *mapping = mappings.Find(beg + done);
    if (!mapping)
      return;
    taken->push_back(*mapping);
    mappings.Erase(mapping);
  }
}

HIP_INTERCEPTOR(hipMemUnmap, void *ptr, uptr size) {
  ENTER_WITH_STACK(hipMemUnmap, ptr, size);
  if (ReportIfBadRelease(call, ptr, HipOrigin::kMapping))
    return RefuseHipCall();
  // Remove the records first, since another thread may map the same addresses
  // right after the real call.
  InternalMmapVector<HandleMapping> taken;
  TakeMappings(reinterpret_cast<uptr>(ptr), size, &taken);
  const HipError error = REAL_HIP(hipMemUnmap)(ptr, size);
  for (const HandleMapping &mapping : taken) {
    if (error == kHipSuccess) {
      ChangeHandle(mapping.handle,
                   [](MemoryHandle *record) { record->mappings--; });
    } else {
      const TableLock lock(&mappings);
      *mappings.FindOrAdd(mapping.key) = mapping;
    }
  }
  ReportPendingKernelErrors();
  return error;
}
