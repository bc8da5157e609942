//===-- asan_canary_batch.cpp ---------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The kernel tells only whether a span has changed. That is rare, and copies
// then find the bytes.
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
  // A long span is shared among workgroups.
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
  // A job that was given up on still has the tasks.
  tasks_ = worker_->Tasks();
}

}  // namespace __asan
