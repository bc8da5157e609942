//===-- asan_device_hooks.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The hooks through which compiler-rt's own ASan files call the device checks.
// Without the AMDGPU back end they are empty inline functions.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_DEVICE_HOOKS_H
#define ASAN_DEVICE_HOOKS_H

#include "sanitizer_common/sanitizer_allocator_no_device.h"
#include "sanitizer_common/sanitizer_common.h"
#include "sanitizer_common/sanitizer_stacktrace.h"

#if SANITIZER_AMDGPU
#  include "sanitizer_common/sanitizer_allocator_device.h"
#  include "sanitizer_common/sanitizer_amdgpu_mem_funcs.h"
#endif

namespace __asan {

class AsanChunk;

#if SANITIZER_AMDGPU

// Keeps the shadow and ASan's statistics in step with the device blocks.
struct AsanDeviceObserver {
  static bool CanTrack(const DeviceBlock &block);
  static void OnLive(const DeviceBlock &block);
  static void OnFreed(const DeviceBlock &block);
  static void OnQuarantined(const DeviceBlock &block);
  static void OnGone(const DeviceBlock &block);
  static bool OnReleasing(const DeviceBlock &block);
};

using AsanDeviceAllocator = DeviceAllocator<AmdgpuMemFuncs, AsanDeviceObserver>;

// The steps of ASan's start-up, in order. The first runs before the options are
// parsed, since parsing may already report an error.
void InitializeReportCopy();
void ApplyGpuMemoryOnly();
void InitializeErrorCounts();
void InitializeDeviceChecks();

// A device block's AsanChunk lies in its record. It is marked by the one value
// of the two-bit AllocType that the host's allocator does not use.
constexpr u8 kDeviceAllocType = 0;
inline bool IsDeviceAllocType(u8 type) { return type == kDeviceAllocType; }
inline uptr DeviceChunkBeg(const AsanChunk *chunk) {
  return reinterpret_cast<const DeviceBlock *>(chunk)->beg;
}

// Reports a device pointer that was given to free, delete or realloc.
void ReportHostFreeOfDeviceBlock(uptr addr, BufferedStackTrace *stack,
                                 u8 dealloc_type);
// OnHostFree() is called for each free of the host's heap, and warns if the
// block is still registered with the GPU runtime.
inline atomic_uint8_t host_heap_has_registrations;
void WarnIfStillRegistered(uptr beg, uptr size, const StackTrace *stack);
inline void OnHostFree(uptr beg, uptr size, const StackTrace *stack) {
  if (UNLIKELY(atomic_load_relaxed(&host_heap_has_registrations)))
    WarnIfStillRegistered(beg, size, stack);
}
// Spans each of ASan's reports, so that no leak check runs beside it.
class ScopedReportTurn {
 public:
  ScopedReportTurn();
  ~ScopedReportTurn();

 private:
  const bool has_turn_;
};
// Called at the start of each of ASan's reports, with the report's locks held.
void OnErrorReport();
// Whether the thread's report comes from one of the device checks. ASan must
// not drop such a report as a duplicate by its pc, which is always an
// interceptor's; the checks tell their sites apart themselves. The report ends
// with the SUMMARY line.
bool IsReportingFinding();
// Whether gpu_memory_only leaves errors at `addr` out.
bool IsUncheckedHostMemory(uptr addr);
void DescribeDeviceChunk(uptr chunk_beg);
// Describes `addr` and returns true if the enclosing chunk would mislead the
// user: when the address is in one of the program's pools, or in the redzone of
// one of ROCm's own buffers.
bool DescribeAddressByOtherBlock(uptr addr);
// Prints where `addr` is, if it is in or near a global of a code object.
bool DescribeAddressIfKernelGlobal(uptr addr);
void ReportIfDeviceMemoryFault(const SignalContext &signal);
// Spans the program's poisoning or unpoisoning of a range. The destructor makes
// the change visible to kernels.
struct ScopedUserShadowChange {
  ~ScopedUserShadowChange();
  uptr beg, end;
  bool may_add_poison;
};

// Finds a function in a C++ runtime that may have been loaded after ASan
// started, or returns 0. `type_info` is that of the exception, if known.
uptr FindInCxxRuntime(const char *name, const void *type_info);

// Returns the signal handler to install in place of the program's. Pass the old
// handler that the installation returns, and `*replaced`, to
// AsProgramsHandler(), to get the one that the program expects to see.
uptr ReplaceSignalHandler(int signal, uptr handler, int flags, uptr *replaced);
uptr AsProgramsHandler(uptr installed, uptr replaced);

// Called before madvise or mprotect changes the pages at `addr`.
void OnPageCall(uptr addr, bool stays_readable);

// Called after dlclose, since other code may then be loaded at the same
// addresses.
void OnLibraryUnloaded();

bool GpuHasFaulted();

// Called around fork, for the state that the allocator's lock does not guard.
void LockDeviceTables();
void UnlockDeviceTables(bool fork_child);

#else

using AsanDeviceAllocator = NoDeviceAllocator;

inline void InitializeReportCopy() {}
inline void ApplyGpuMemoryOnly() {}
inline void InitializeErrorCounts() {}
inline void InitializeDeviceChecks() {}
inline void OnHostFree(uptr, uptr, const StackTrace *) {}
struct ScopedReportTurn {};
inline void OnErrorReport() {}
inline bool IsReportingFinding() { return false; }
inline bool IsUncheckedHostMemory(uptr) { return false; }
inline bool IsDeviceAllocType(u8) { return false; }
inline uptr DeviceChunkBeg(const AsanChunk *) { return 0; }
inline void DescribeDeviceChunk(uptr) {}
inline bool DescribeAddressByOtherBlock(uptr) { return false; }
inline bool DescribeAddressIfKernelGlobal(uptr) { return false; }
inline void ReportIfDeviceMemoryFault(const SignalContext &) {}
struct [[maybe_unused]] ScopedUserShadowChange {
  uptr beg, end;
  bool may_add_poison;
};
inline uptr FindInCxxRuntime(const char *, const void *) { return 0; }
inline uptr ReplaceSignalHandler(int, uptr handler, int, uptr *) {
  return handler;
}
inline uptr AsProgramsHandler(uptr installed, uptr) { return installed; }
inline void OnPageCall(uptr, bool) {}
inline void OnLibraryUnloaded() {}
inline bool GpuHasFaulted() { return false; }
inline void LockDeviceTables() {}
inline void UnlockDeviceTables(bool) {}

#endif  // SANITIZER_AMDGPU

}  // namespace __asan

#endif  // ASAN_DEVICE_HOOKS_H
