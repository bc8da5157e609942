//===-- asan_kernel_queue.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The part of ROCr's queues that we read.
//
//===----------------------------------------------------------------------===//
#ifndef ASAN_KERNEL_QUEUE_H
#define ASAN_KERNEL_QUEUE_H

#include "sanitizer_common/sanitizer_atomic.h"
#include "sanitizer_common/sanitizer_hsa_types.h"

namespace __sanitizer {

// The start of amd_queue_t, which is what ROCr's queues are.
struct AmdQueue {
  HsaQueue queue;
  u64 reserved[3];
  atomic_uint64_t write_index;
  u64 unused[8];
  atomic_uint64_t read_index;
};
static_assert(__builtin_offsetof(AmdQueue, write_index) == 56 &&
              __builtin_offsetof(AmdQueue, read_index) == 128);

}  // namespace __sanitizer

#endif  // ASAN_KERNEL_QUEUE_H
