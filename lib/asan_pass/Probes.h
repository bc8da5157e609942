//===-- Probes.h ------------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A probe is the comparison with a filter that one access needs. Accesses at
// fixed distances from each other can share one probe.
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

  /// If false, the probe is for a single access whose size is large or not
  /// constant.
  bool hasFixedSize() const { return Bytes.High != 0; }

  /// If \p Other is at a fixed distance, grows to cover it and returns that
  /// distance.
  std::optional<int64_t> absorb(const Probe &Other, ScalarEvolution &SE);

  const Filter *Bounds;
  Value *Position;
  Span Bytes;
};

} // namespace llvm::amdgpu_asan

#endif // ASAN_PASS_PROBES_H
