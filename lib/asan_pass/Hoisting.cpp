//===-- Hoisting.cpp ------------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Takes comparisons out of loops.
//
//===----------------------------------------------------------------------===//

#include "Hoisting.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Config/llvm-config.h"

namespace llvm::amdgpu_asan {

Hoister::Hoister(ScalarEvolution &SE, DominatorTree &DT, LoopInfo &LI)
    : SE(SE), DT(DT), LI(LI),
#if LLVM_VERSION_MAJOR >= 22
      Expander(SE, "bounds", /*PreserveLCSSA=*/false) {
#else
      Expander(SE, SE.getDataLayout(), "bounds", /*PreserveLCSSA=*/false) {
#endif
}

/// Adds what \p Inner comes to over all turns of the loop.
bool Hoister::leave(const Loop &L, Extreme Inner, Plan &Outer) const {
  if (SE.isLoopInvariant(Inner.Position, &L)) {
    Outer.Extremes.push_back(Inner);
    return true;
  }
  const auto *Steps = dyn_cast<SCEVAddRecExpr>(Inner.Position);
  const SCEV *Count = SE.getSymbolicMaxBackedgeTakenCount(&L);
  if (!Steps || Steps->getLoop() != &L || !Steps->isAffine() ||
      isa<SCEVCouldNotCompute>(Count))
    return false;

  Type *Index = Steps->getType();
  const uint64_t Half = uint64_t{1} << Index->getIntegerBitWidth() / 2;
  const SCEV *Step = Steps->getStepRecurrence(SE);
  const auto Limit = [&](const SCEV *Number, uint64_t Most) {
    if (SE.getUnsignedRangeMax(Number).ugt(Most))
      Outer.Limits.emplace_back(Number, Most);
  };
  // Their product must fit the positive half of the type.
  const APInt Widest = APIntOps::umax(SE.getSignedRangeMin(Step).abs(),
                                      SE.getSignedRangeMax(Step).abs());
  const uint64_t Room = Half / 2 * Half - 1;
  const bool IsNarrow = Widest.ule(Half << 4);
  Limit(Count, Room / (IsNarrow ? Widest.getZExtValue() + 1 : Half));
  if (!IsNarrow)
    Limit(SE.getAddExpr(Step, SE.getConstant(Index, Half)), 2 * Half);

  const SCEV *Lowest = Steps->getStart();
  const SCEV *Highest =
      Steps->evaluateAtIteration(SE.getTruncateOrZeroExtend(Count, Index), SE);
  const bool Falls = SE.isKnownNegative(Step);
  if (Falls)
    std::swap(Lowest, Highest);
  const bool IsOrdered = Falls || SE.isKnownNonNegative(Step);
  if (!IsOrdered || Inner.Which & LowSide)
    Outer.Extremes.push_back({Lowest, IsOrdered ? LowSide : Inner.Which});
  if (!IsOrdered || Inner.Which & HighSide)
    Outer.Extremes.push_back({Highest, IsOrdered ? HighSide : Inner.Which});
  return true;
}

bool Hoister::canExpand(const Plan &P, const Instruction *At) const {
  // A division takes a GPU dozens of instructions.
  const auto IsUnfit = [&](const SCEV *Part) {
    if (const auto *Division = dyn_cast<SCEVUDivExpr>(Part))
      return !isa<SCEVConstant>(Division->getRHS());
    const auto *Leaf = dyn_cast<SCEVUnknown>(Part);
    return Leaf && !DT.dominates(Leaf->getValue(), At);
  };
  const auto IsFit = [&](const SCEV *S) {
    return !SCEVExprContains(S, IsUnfit) && Expander.isSafeToExpandAt(S, At);
  };
  constexpr size_t MostExtremes = 4;
  return P.Extremes.size() <= MostExtremes &&
         all_of(P.Extremes,
                [&](const Extreme &E) { return IsFit(E.Position); }) &&
         all_of(make_first_range(P.Limits), IsFit);
}

Value *Hoister::hoist(const Filter &Bounds, const SCEV *Position, Span Bytes,
                      BasicBlock *Block) {
  Plan Best{{{Position, BothSides}}, {}};
  Instruction *At = nullptr;
  // An access that some turns skip may be out of bounds in just those.
  for (const Loop *L = LI.getLoopFor(Block);
       L && L->getLoopPreheader() && L->getLoopLatch() &&
       DT.dominates(Block, L->getLoopLatch());
       L = L->getParentLoop()) {
    Block = L->getLoopPreheader();
    Instruction *Entry = Block->getTerminator();
    Plan Outer{{}, Best.Limits};
    if (!DT.dominates(Bounds.End, Entry) ||
        (Bounds.Begin && !DT.dominates(Bounds.Begin, Entry)) ||
        !all_of(Best.Extremes,
                [&](Extreme E) { return leave(*L, E, Outer); }) ||
        !canExpand(Outer, Entry))
      break;
    Best = std::move(Outer);
    At = Entry;
  }
  if (!At)
    return nullptr;

  IRBuilder<> B(At);
  const auto Expand = [&](const SCEV *S) {
    return Expander.expandCodeFor(S, S->getType(), At);
  };
  Value *Mask = B.getInt64(0);
  for (const Extreme &E : Best.Extremes)
    Mask = B.CreateOr(Bounds.emitStop(B, Expand(E.Position), Bytes, E.Which),
                      Mask);
  for (const auto &[Number, Most] : Best.Limits)
    Mask = B.CreateOr(
        emitBallot(B,
                   B.CreateICmpUGT(Expand(Number),
                                   ConstantInt::get(Number->getType(), Most))),
        Mask);
  Expander.clear();
  return Mask;
}

} // namespace llvm::amdgpu_asan
