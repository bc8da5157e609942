//===-- asan_kernel_report.h ------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The report of an error inside a kernel.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_KERNEL_REPORT_H
#define ASAN_KERNEL_REPORT_H

#include "asan/kernel/asan_kernel_symbolizer.h"
#include "asan_device/asan_mailbox.h"

namespace __asan {

struct KernelLane {
  uptr address;
  u32 work_item[3];
};

// The lanes of one wave went wrong at one site. No field needs to make sense.
struct KernelError {
  u32 kind;  // A KernelErrorKind.
  bool is_fatal;
  int device;
  u64 workgroup[3];
  const uptr *return_addresses;  // Innermost first.
  uptr frame_count;
  const CodeObjectSource *source;  // May be null.

  KernelLane lanes[KernelErrorRecord::kLanes];
  uptr lane_count;
  bool has_flat_work_items;  // Only work_item[0] is set.

  // About the first lane.
  uptr size;
  uptr bad_byte;
  u8 shadow;
  KernelHeapBlock heap_block;

  // 0 where unknown.
  uptr kernel_descriptor;
  uptr packet;
  u64 packet_index;
};

// These return only if the error is recoverable and halt_on_error=0.
void ReportKernelError(const KernelError &error);
void ReportKernelErrorRecord(const KernelErrorRecord &record);

}  // namespace __asan

#endif  // ASAN_KERNEL_REPORT_H
