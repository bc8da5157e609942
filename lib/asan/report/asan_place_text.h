//===-- asan_place_text.h ---------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reports about device memory that ASan's own reports cannot make. They take
// copies of records, so a block may be released while it is described.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_PLACE_TEXT_H
#define ASAN_PLACE_TEXT_H

#include "asan/core/asan_blocks.h"

namespace __asan {

// The line that says where `addr` is located.
void PrintPlaceInRegion(uptr beg, uptr size, uptr addr);

// The place of `addr` relative to `block`, and the block's stacks. The thread
// registry must be locked.
void PrintDeviceBlockDescription(const DeviceBlock &block, uptr addr);

// A double free, a free of an interior pointer or of an earlier lifetime's
// block, whichever it is.
void ReportInvalidDeviceFree(const DeviceBlock &block, uptr addr,
                             const BufferedStackTrace *stack);

// An HSA or HIP free of a host allocation, or of a block that it cannot free.
void ReportDeviceFreeOfForeignMemory(const char *function, uptr addr,
                                     const BufferedStackTrace *stack);

struct BadDeviceAccess {
  uptr addr;
  uptr size;  // 0 if unknown.
  bool is_write;
  uptr pc, bp, sp;
  void *signal_context;
};

// The first two lines of a report.
void PrintBadAccess(const char *bug_type, const BadDeviceAccess &access);

// An access outside `block`, or after its end of life, that the shadow does
// not show.
void ReportUnshadowedAccess(const DeviceBlock &block,
                            const BadDeviceAccess &access, bool fatal);

}  // namespace __asan

#endif  // ASAN_PLACE_TEXT_H
