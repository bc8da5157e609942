//===-- Hoisting.h ----------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Takes comparisons out of loops. A position that moves by a fixed step is
// compared at its first and last value, before the loop. Only the mask is left
// in it: if that is set, each access is judged in its turn. So a loop may end
// early, and a report shows the first bad access.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_PASS_HOISTING_H
#define ASAN_PASS_HOISTING_H

#include "Filters.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

namespace llvm::amdgpu_asan {

class Hoister {
public:
  Hoister(ScalarEvolution &SE, DominatorTree &DT, LoopInfo &LI);

  /// The mask for all that \p Block gets to see of the position, or null if it
  /// must be compared there.
  Value *hoist(const Filter &Bounds, const SCEV *Position, Span Bytes,
               BasicBlock *Block);

private:
  struct Extreme {
    const SCEV *Position;
    Sides Which;
  };
  struct Plan {
    SmallVector<Extreme, 4> Extremes;
    /// Pairs of a number and a limit, above which positions may have wrapped.
    SmallVector<std::pair<const SCEV *, uint64_t>> Limits;
  };

  bool leave(const Loop &L, Extreme Inner, Plan &Outer) const;
  bool canExpand(const Plan &P, const Instruction *At) const;

  ScalarEvolution &SE;
  DominatorTree &DT;
  LoopInfo &LI;
  SCEVExpander Expander;
};

} // namespace llvm::amdgpu_asan

#endif // ASAN_PASS_HOISTING_H
