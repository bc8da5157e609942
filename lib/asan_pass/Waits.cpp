//===-- Waits.cpp ---------------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Finds the places where a kernel has waited for another agent, after which
// bounds are looked up again. A wait is a loop that polls global memory with an
// atomic or volatile load.
//
//===----------------------------------------------------------------------===//

#include "Waits.h"

#include "Accesses.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

namespace llvm::amdgpu_asan {

Waits::Waits(Function &F, FunctionAnalysisManager &Analyses)
    : Analyses(Analyses) {
  for (Instruction &I : instructions(F)) {
    const auto *Load = dyn_cast<LoadInst>(&I);
    if (!Load || Load->isSimple() ||
        isLocalSpace(spaceOf(Load->getPointerOperand())))
      continue;
    const LoopInfo &Loops = Analyses.getResult<LoopAnalysis>(F);
    const Loop *L = Loops.getLoopFor(I.getParent());
    // The blocks after the exit count too, since paths that skipped the loop
    // join there.
    for (BasicBlock *After = L ? L->getUniqueExitBlock() : nullptr;
         After && !Loops.isLoopHeader(After);
         After = After->getUniqueSuccessor())
      Ends.push_back(&*After->getFirstInsertionPt());
  }
}

Instruction *Waits::lastBetween(const Value *Origin,
                                const Instruction *Use) const {
  Instruction *Last = nullptr;
  for (Instruction *End : Ends) {
    const auto &DT =
        Analyses.getResult<DominatorTreeAnalysis>(*End->getFunction());
    if (DT.dominates(Origin, End) && (End == Use || DT.dominates(End, Use)) &&
        (!Last || DT.dominates(Last, End)))
      Last = End;
  }
  return Last;
}

} // namespace llvm::amdgpu_asan
