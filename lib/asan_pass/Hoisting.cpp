//===-- Hoisting.cpp ------------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Works out, before a loop, whether an access stays within its filter.
//
//===----------------------------------------------------------------------===//

#include "Hoisting.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Config/llvm-config.h"

namespace llvm::amdgpu_asan {

Hoister::Hoister(ScalarEvolution &SE, DominatorTree &DT)
    : SE(SE), DT(DT),
#if LLVM_VERSION_MAJOR >= 22
      Expander(SE, "bounds", /*PreserveLCSSA=*/false) {
#else
      Expander(SE, SE.getDataLayout(), "bounds", /*PreserveLCSSA=*/false) {
#endif
}

/// Adds what \p Inner comes to over all turns of the loop.
bool Hoister::leave(const Loop &L, Reach::Extreme Inner, Reach &Outer) const {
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

bool Hoister::canExpand(const Reach &P, const Instruction *At) const {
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
                [&](const Reach::Extreme &E) { return IsFit(E.Position); }) &&
         all_of(make_first_range(P.Limits), IsFit);
}

std::optional<Reach> Hoister::reachOf(const Filter &Bounds,
                                      const SCEV *Position, const Loop &Inner,
                                      const Loop &Outer) const {
  Reach Found{{{Position, BothSides}}, {}};
  for (const Loop *L = &Inner; L != Outer.getParentLoop();
       L = L->getParentLoop()) {
    Reach Wider{{}, Found.Limits};
    if (!all_of(Found.Extremes,
                [&](Reach::Extreme E) { return leave(*L, E, Wider); }))
      return std::nullopt;
    Found = std::move(Wider);
  }
  const Instruction *Entry = Outer.getLoopPreheader()->getTerminator();
  if (!DT.dominates(Bounds.End, Entry) ||
      (Bounds.Begin && !DT.dominates(Bounds.Begin, Entry)) ||
      !canExpand(Found, Entry))
    return std::nullopt;
  return Found;
}

Value *Hoister::emitStop(IRBuilderBase &B, const Filter &Bounds, const Reach &R,
                         Span Bytes) {
  const auto Expand = [&](const SCEV *S) {
    return Expander.expandCodeFor(S, S->getType(), &*B.GetInsertPoint());
  };
  Value *Mask = B.getInt64(0);
  for (const Reach::Extreme &E : R.Extremes)
    Mask = B.CreateOr(Bounds.emitStop(B, Expand(E.Position), Bytes, E.Which),
                      Mask);
  for (const auto &[Number, Most] : R.Limits)
    Mask = B.CreateOr(
        emitBallot(B,
                   B.CreateICmpUGT(Expand(Number),
                                   ConstantInt::get(Number->getType(), Most))),
        Mask);
  return Mask;
}

} // namespace llvm::amdgpu_asan
