//===-- asan_canary_kernel.h ------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Runs the kernel of the canaries, on a queue of our own.
//
//===----------------------------------------------------------------------===//
#ifndef ASAN_CANARY_KERNEL_H
#define ASAN_CANARY_KERNEL_H

#include "asan/asan_internal.h"
#include "sanitizer_common/sanitizer_hsa_types.h"

namespace __asan {

// One for each GPU. Its calls pass our interceptors by, so nothing counts the
// kernel as the program's. Usable when zero-initialized. Not thread-safe.
class CanaryKernel {
 public:
  // This may need the dynamic loader's lock, but does not wait for the GPU.
  // Returns false if there is no code for this GPU, or the runtime refuses.
  bool Prepare(HsaHandle agent);
  void Destroy();

  // With these two it is the other way round, and their wait has no limit.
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
