//===-- Probes.h ------------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The comparison that one access needs, and how neighbouring ones become one.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_PASS_PROBES_H
#define ASAN_PASS_PROBES_H

#include "Filters.h"
#include "llvm/Analysis/LazyValueInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"

namespace llvm::amdgpu_asan {

/// The bytes around a position that must lie within a filter.
struct Probe {
  /// Emits the position in front of the access. There is no probe if the
  /// access needs no check.
  static std::optional<Probe> of(const Access &A, FilterFinder &Finder,
                                 ScalarEvolution &SE, LazyValueInfo &LVI);

  /// Otherwise it is for one access, whose size is large or not constant.
  bool hasFixedSize() const { return Bytes.High != 0; }

  /// Grows to cover \p Other if that is at a fixed distance, and returns this.
  std::optional<int64_t> absorb(const Probe &Other, ScalarEvolution &SE);

  const Filter *Bounds;
  Value *Position;
  Span Bytes;
};

} // namespace llvm::amdgpu_asan

#endif // ASAN_PASS_PROBES_H
