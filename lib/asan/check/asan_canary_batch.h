//===-- asan_canary_batch.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Gathers the filling and comparing of many canaries into one job for the GPU.
//
//===----------------------------------------------------------------------===//
#ifndef ASAN_CANARY_BATCH_H
#define ASAN_CANARY_BATCH_H

#include "asan/check/asan_canary_pattern.h"
#include "asan/check/asan_canary_transfer.h"

namespace __asan {

// Each request comes with a flag. By the time Run returns, the flag is cleared
// if the request failed or the comparison found a change. Until then nothing
// else may use the worker, and no two requests may share a byte. Usable when
// zero-initialized. Not thread-safe.
class CanaryBatch {
 public:
  // Starts a batch for the blocks of the worker's device.
  void Begin(VramWorker *worker);

  // Whether the canary kernel is available. Without it, each request is served
  // at once, so batching saves nothing.
  bool UsesKernel() const { return tasks_; }
  bool IsEmpty() const { return flags_.empty(); }

  void Fill(CanaryPattern pattern, CanarySpan span, bool *is_filled);
  // Without the kernel this only clears the flag. The caller then compares the
  // bytes through copies, when it searches for the damage.
  void Compare(const CanaryPattern &pattern, CanarySpan span,
               bool *is_known_intact);

  void Run();

 private:
  void Add(const CanaryPattern &pattern, CanarySpan span, bool fills,
           bool *flag);

  VramWorker *worker_;
  CanaryTask *tasks_;
  InternalMmapVectorNoCtor<bool *> flags_;  // One for each task.
};

}  // namespace __asan

#endif  // ASAN_CANARY_BATCH_H
