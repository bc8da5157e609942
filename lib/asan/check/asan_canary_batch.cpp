//===-- asan_canary_batch.cpp ---------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Turns requests to fill and compare canaries into tasks for the canary kernel.
// The kernel tells only whether a span has changed. That is rare, and the
// changed bytes are then found by copying the span to the host.
//
//===----------------------------------------------------------------------===//
#include "asan/check/asan_canary_batch.h"

namespace __asan {

void CanaryBatch::Begin(VramWorker *worker) {
  worker_ = worker;
  tasks_ = worker->Tasks();
}

void CanaryBatch::Add(const CanaryPattern &pattern, CanarySpan span, bool fills,
                      bool *flag) {
  // Each task runs in one workgroup, so a long span is split into several
  // tasks.
  constexpr uptr kMaxTaskSize = 64 << 10;
  for (u32 size; !span.IsEmpty(); span.beg += size) {
    if (flags_.size() == VramWorker::kMaxTasks)
      Run();
    if (!tasks_) {
      *flag = false;
      return;
    }
    size = Min(span.end - span.beg, kMaxTaskSize);
    tasks_[flags_.size()] = {span.beg, size,
                             static_cast<u8>(pattern.PhaseAt(span.beg)), fills,
                             /*differs=*/false};
    flags_.push_back(flag);
  }
}

void CanaryBatch::Fill(CanaryPattern pattern, CanarySpan span,
                       bool *is_filled) {
  if (UsesKernel())
    Add(pattern, span, /*fills=*/true, is_filled);
  else if (!pattern.Fill(span))
    *is_filled = false;
}

void CanaryBatch::Compare(const CanaryPattern &pattern, CanarySpan span,
                          bool *is_known_intact) {
  Add(pattern, span, /*fills=*/false, is_known_intact);
}

void CanaryBatch::Run() {
  if (IsEmpty())
    return;
  const bool has_run = worker_->RunTasks(flags_.size());
  for (uptr i = 0; i < flags_.size(); i++)
    if (!has_run || tasks_[i].differs)
      *flags_[i] = false;
  flags_.clear();
  // If the job has timed out, it still owns the task array, and Tasks() is
  // null.
  tasks_ = worker_->Tasks();
}

}  // namespace __asan
