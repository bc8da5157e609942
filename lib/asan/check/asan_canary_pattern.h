//===-- asan_canary_pattern.h -----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Writes the pattern of canaries to a block's memory, and looks for changes.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_CANARY_PATTERN_H
#define ASAN_CANARY_PATTERN_H

#include "asan/check/asan_canary_transfer.h"
#include "asan/core/asan_block_kind.h"
#include "asan/report/asan_finding.h"
#include "sanitizer_common/sanitizer_device_block.h"

namespace __asan {

struct CanarySpan {
  uptr beg;
  uptr end;

  bool IsEmpty() const { return beg >= end; }
  uptr Size() const { return IsEmpty() ? 0 : end - beg; }
  bool Includes(CanarySpan other) const {
    return beg <= other.beg && other.end <= end;
  }
};

inline bool CpuCanReach(const DeviceBlock &block) {
  return block.IsHostMemory() || OriginOf(block) == HipOrigin::kManaged;
}

// The pattern of one block. Blocks with nearby serial numbers differ in every
// byte, so that a copy from one redzone into another is detected. Of all the
// patterns that share a worker, only one thread at a time may use any.
class CanaryPattern {
 public:
  CanaryPattern(const DeviceBlock &block, u64 serial, VramWorker *worker);

  // These return false if the memory could not be reached.
  bool Fill(CanarySpan span);
  bool Compare(CanarySpan span, CanaryDamage *damage);
  // Reads a short span in one copy, so that later comparisons within the span
  // need no copy of their own.
  bool Prefetch(CanarySpan span);

  uptr PhaseAt(uptr addr) const;

 private:
  void Generate(uptr addr, uptr size, u8 *bytes) const;
  void FindDamage(uptr addr, uptr size, const u8 *bytes,
                  CanaryDamage *damage) const;

  const uptr origin_;
  const u64 serial_;
  VramWorker *const worker_;  // Null where the CPU can reach the block.
  CanarySpan fetched_ = {};   // What the worker's buffer holds.
};

}  // namespace __asan

#endif  // ASAN_CANARY_PATTERN_H
