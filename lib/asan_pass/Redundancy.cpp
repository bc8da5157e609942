//===-- Redundancy.cpp ----------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Drops the checks of accesses that must be in bounds if the accesses before
// them were.
//
//===----------------------------------------------------------------------===//

#include "Redundancy.h"

#include "Probes.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

namespace llvm::amdgpu_asan {

/// After tile[threadIdx.x] has passed its check, the id is known to be below
/// the tile's length. Returns an assumption that says so, or null.
static AssumeInst *learnFrom(const Probe &P, Instruction *At,
                             ScalarEvolution &SE, const DominatorTree &DT) {
  const auto *Size = dyn_cast<ConstantInt>(P.Bounds->End);
  const auto *Product = dyn_cast<SCEVMulExpr>(SE.getSCEV(P.Position));
  if (!P.Bounds->usesOffsets() || !Size || !Product ||
      Product->getNumOperands() != 2)
    return nullptr;
  const auto *Scale = dyn_cast<SCEVConstant>(Product->getOperand(0));
  const auto *Index = dyn_cast<SCEVUnknown>(Product->getOperand(1));
  if (!Scale || !Index || !DT.dominates(Index->getValue(), At))
    return nullptr;
  bool Wraps = false;
  std::ignore = SE.getUnsignedRangeMax(Index).umul_ov(Scale->getAPInt(), Wraps);
  if (Wraps)
    return nullptr;
  IRBuilder<> B(At);
  Value *Length = ConstantInt::get(
      Index->getType(),
      divideCeil(Size->getZExtValue(), Scale->getAPInt().getZExtValue()));
  return cast<AssumeInst>(
      B.CreateAssumption(B.CreateICmpULT(Index->getValue(), Length)));
}

/// Marks a subtraction as not wrapping where a condition guarantees it, so that
/// range analysis can bound an index such as `tile[id - step]`.
static void noteGuardedDifferences(Function &F) {
  for (Instruction &I : instructions(F))
    if (I.getOpcode() == Instruction::Sub && I.getType()->isIntegerTy() &&
        isImpliedByDomCondition(CmpInst::ICMP_UGE, I.getOperand(0),
                                I.getOperand(1), &I,
                                F.getParent()->getDataLayout())
            .value_or(false))
      I.setHasNoUnsignedWrap();
}

void dropRedundantChecks(Function &F, FunctionAnalysisManager &Analyses,
                         FilterFinder &Finder) {
  noteGuardedDifferences(F);
  auto &SE = Analyses.getResult<ScalarEvolutionAnalysis>(F);
  auto &DT = Analyses.getResult<DominatorTreeAnalysis>(F);
  auto &LVI = Analyses.getResult<LazyValueAnalysis>(F);
  DenseMap<std::pair<const Filter *, const SCEV *>,
           SmallVector<std::pair<Instruction *, int64_t>, 1>>
      Checked;
  SmallVector<AssumeInst *> Lessons;

  const auto IsRedundant = [&](const Access &A) {
    const std::optional<Probe> P = Probe::of(A, Finder, SE, LVI);
    if (!P || P->Bounds->MayGetPoison || !P->hasFixedSize())
      return !P;
    auto &Earlier = Checked[{P->Bounds, SE.getSCEV(P->Position)}];
    if (any_of(Earlier, [&](const auto &Other) {
          return Other.second >= P->Bytes.High &&
                 DT.dominates(Other.first, A.Inst);
        }))
      return true;
    Earlier.emplace_back(A.Inst, P->Bytes.High);
    if (AssumeInst *Lesson = learnFrom(*P, A.Inst, SE, DT)) {
      Analyses.getResult<AssumptionAnalysis>(F).registerAssumption(Lesson);
      Lessons.push_back(Lesson);
    }
    return false;
  };
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F))
    for (Instruction *I :
         SmallVector<Instruction *>(make_pointer_range(*Block)))
      if (const auto Accesses = accessesOf(*I);
          Accesses.size() == 1 && IsRedundant(Accesses[0]))
        leaveUnchecked(*I);

  // Remove the assumptions again. They would prove the very accesses safe that
  // they were learned from, and so remove those checks.
  for (AssumeInst *Lesson : Lessons)
    Lesson->eraseFromParent();
  if (!Lessons.empty())
    Analyses.invalidate(F, PreservedAnalyses::none());
}

} // namespace llvm::amdgpu_asan
