//===-- asan_canary_kernel.h ------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Runs the GPU kernel that fills and compares canaries, on a queue of our own.
//
//===----------------------------------------------------------------------===//
#ifndef ASAN_CANARY_KERNEL_H
#define ASAN_CANARY_KERNEL_H

#include "asan/asan_internal.h"
#include "sanitizer_common/sanitizer_hsa_types.h"

namespace __asan {

// There is one for each GPU. Its HSA calls bypass our interceptors, so the
// kernel is never counted as the program's. Usable when zero-initialized. Not
// thread-safe.
class CanaryKernel {
 public:
  // This may need the dynamic loader's lock, but does not wait for the GPU.
  // Returns false if there is no code for this GPU, or the runtime refuses.
  bool Prepare(HsaHandle agent);
  void Destroy();

  // These two never need the dynamic loader's lock, but they wait for the GPU
  // without a time limit.
  bool Upload();
  // The GPU must be able to reach `arguments`.
  void Run(const void *arguments, u32 task_count);

 private:
  bool LoadCode();
  bool CreateQueue();

  HsaHandle agent_;
  HsaHandle reader_;
  HsaHandle executable_;
  u64 descriptor_;
  HsaHandle done_;
  HsaQueue *queue_;
};

}  // namespace __asan

#endif  // ASAN_CANARY_KERNEL_H
