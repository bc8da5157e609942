//===-- Hoisting.h ----------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Emits a test in front of a loop that shows whether an access stays within its
// filter in all iterations. A position that moves by a fixed step is compared
// at its first and last value.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_PASS_HOISTING_H
#define ASAN_PASS_HOISTING_H

#include "Filters.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

namespace llvm::amdgpu_asan {

/// The values to test before a loop, to show that a position stays within its
/// filter.
struct Reach {
  struct Extreme {
    const SCEV *Number;
    Sides Which;
    /// Zero if Number is a position, which is compared with the filter.
    /// Otherwise Number must not exceed Most, or the positions may have wrapped
    /// around.
    uint64_t Most = 0;
  };

  SmallVector<Extreme, 4> Extremes;
};

class Hoister {
public:
  Hoister(ScalarEvolution &SE, DominatorTree &DT);

  /// The reach of a position in \p Inner over all iterations of \p Outer, which
  /// is that loop or contains it. Returns nothing if the reach cannot be
  /// computed before \p Outer starts.
  std::optional<Reach> reachOf(const Filter &Bounds, const SCEV *Position,
                               const Loop &Inner, const Loop &Outer) const;

  /// Emits a condition that is true if the lane may fail the filter in some
  /// iteration.
  Value *emitStop(IRBuilderBase &B, const Filter &Bounds, const Reach &R,
                  Span Bytes);

private:
  void limit(const SCEV *Number, uint64_t Most, Reach &R) const;
  const SCEV *atLastTurn(const SCEVAddRecExpr &Steps, Reach &R) const;
  const SCEV *widenCounters(const SCEV *Number, const Loop &L, Reach &R) const;
  bool leave(const Loop &L, Reach::Extreme Inner, Reach &Outer) const;
  bool canExpand(const Reach &P, const Instruction *At) const;

  ScalarEvolution &SE;
  DominatorTree &DT;
  SCEVExpander Expander;
};

} // namespace llvm::amdgpu_asan

#endif // ASAN_PASS_HOISTING_H
