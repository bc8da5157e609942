//===-- asan_hip_report.h ---------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reports of bad arguments to HIP's calls. Each function returns whether it has
// reported, since a flag or a suppression may turn the report off.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_REPORT_H
#define ASAN_HIP_REPORT_H

#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_hip_calls.h"

namespace __asan {

// The device variable that a copy is meant to stay in.
struct HipSymbol {
  const void *host_address;  // Null if there is none.
  uptr beg;
  uptr size;
  bool is_written;
};

// `addr` is outside `block`, or the block is freed.
bool ReportHipBlockAccess(const ScopedHipCall &call, const DeviceBlock &block,
                          uptr addr, uptr size, bool is_write);
bool ReportHipSymbolOverflow(const ScopedHipCall &call, const HipSymbol &symbol,
                             uptr addr, uptr size);

// A second free of `block`, or one that is not at its start.
bool ReportBadHipFree(const ScopedHipCall &call, const DeviceBlock &block,
                      uptr addr);
// `addr` is the start of memory that another function must free.
bool ReportHipFreeMismatch(const ScopedHipCall &call, uptr addr);
// `addr` was never allocated.
bool ReportWildHipFree(const ScopedHipCall &call, uptr addr);

// While a node of a graph is checked, reports say where it came from.
class ScopedGraphNodeOrigin {
 public:
  explicit ScopedGraphNodeOrigin(ThreadAndStack origin);
  ~ScopedGraphNodeOrigin();
};

}  // namespace __asan

#endif  // ASAN_HIP_REPORT_H
