//===-- lsan_device_hooks.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The hooks through which LeakSanitizer asks the tool about device memory.
//
//===----------------------------------------------------------------------===//

#ifndef LSAN_DEVICE_HOOKS_H
#define LSAN_DEVICE_HOOKS_H

#include "sanitizer_common/sanitizer_common.h"
#include "sanitizer_common/sanitizer_error_callback.h"

namespace __lsan {

struct DeviceLeakPolicy {
  bool (*is_check_impossible)();
  bool (*take_report_turn)();
  void (*end_report_turn)();
  bool (*is_runtime_bookkeeping)(uptr location, uptr chunk);
  bool (*can_scan_chunk)(uptr chunk);
  void (*process_allocations)(InternalMmapVector<uptr> *frontier);
};

// Set by a tool that has a device allocator.
inline const DeviceLeakPolicy *device_leak_policy;

// If this returns true, the tool has already printed the reason.
inline bool IsLeakCheckImpossible() {
  return device_leak_policy && device_leak_policy->is_check_impossible();
}

// Runs `work` while no other thread reports an error.
template <class Work>
void WithoutReports(Work work) {
  const bool has_turn =
      device_leak_policy && device_leak_policy->take_report_turn();
  work();
  if (has_turn)
    device_leak_policy->end_report_turn();
}

// The rest are called with the world stopped.

// Whether the pointer to `chunk` at `location` is only the GPU runtime's own
// record of the allocation, which does not make the chunk reachable.
inline bool IsDeviceRuntimeBookkeeping(uptr location, uptr chunk) {
  return device_leak_policy &&
         device_leak_policy->is_runtime_bookkeeping(location, chunk);
}

inline bool CanScanChunk(uptr chunk) {
  return !device_leak_policy || device_leak_policy->can_scan_chunk(chunk);
}

// Adds to `frontier` the GPU runtime's own chunks, and those that may be
// reachable through memory that was not scanned.
inline void ProcessDeviceAllocations(InternalMmapVector<uptr> *frontier) {
  if (device_leak_policy)
    device_leak_policy->process_allocations(frontier);
}

}  // namespace __lsan

#endif  // LSAN_DEVICE_HOOKS_H
