//===-- Hoisting.h ----------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Works out, before a loop, whether an access stays within its filter in all
// turns. A position that moves by a fixed step is compared at its first and
// last value.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_PASS_HOISTING_H
#define ASAN_PASS_HOISTING_H

#include "Filters.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

namespace llvm::amdgpu_asan {

/// What must hold for a position to stay within its filter.
struct Reach {
  struct Extreme {
    const SCEV *Number;
    Sides Which;
    /// Zero for a position. Any other number must not exceed it, or else the
    /// positions may have wrapped around.
    uint64_t Most = 0;
  };

  SmallVector<Extreme, 4> Extremes;
};

class Hoister {
public:
  Hoister(ScalarEvolution &SE, DominatorTree &DT);

  /// The reach of a position in \p Inner over all of \p Outer, which is that
  /// loop or contains it. There is none if it cannot be known before \p Outer.
  std::optional<Reach> reachOf(const Filter &Bounds, const SCEV *Position,
                               const Loop &Inner, const Loop &Outer) const;

  /// Whether the lane may be stopped in some turn.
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
