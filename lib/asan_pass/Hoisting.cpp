//===-- Hoisting.cpp ------------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Emits a test in front of a loop that shows whether an access stays within its
// filter in all iterations.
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

void Hoister::limit(const SCEV *Number, uint64_t Most, Reach &R) const {
  const auto IsSame = [&](const Reach::Extreme &E) {
    return E.Number == Number && E.Most == Most;
  };
  if (SE.getUnsignedRangeMax(Number).ugt(Most) && none_of(R.Extremes, IsSame))
    R.Extremes.push_back({Number, BothSides, Most});
}

const SCEV *Hoister::atLastTurn(const SCEVAddRecExpr &Steps, Reach &R) const {
  const SCEV *Count = SE.getSymbolicMaxBackedgeTakenCount(Steps.getLoop());
  const SCEV *Step = Steps.getStepRecurrence(SE);
  // The product of the count and the step must fit the type's positive range.
  Type *Index = Steps.getType();
  const uint64_t Half = uint64_t{1} << Index->getIntegerBitWidth() / 2;
  const APInt Widest = APIntOps::umax(SE.getSignedRangeMin(Step).abs(),
                                      SE.getSignedRangeMax(Step).abs());
  const bool IsNarrow = Widest.ule(Half << 8);
  limit(Count,
        (Half / 2 * Half - 1) / (IsNarrow ? Widest.getZExtValue() + 1 : Half),
        R);
  if (!IsNarrow)
    limit(SE.getAddExpr(Step, SE.getConstant(Index, Half)), 2 * Half, R);
  return Steps.evaluateAtIteration(SE.getTruncateOrZeroExtend(Count, Index),
                                   SE);
}

namespace {
struct CastRewriter : SCEVRewriteVisitor<CastRewriter> {
  using Rewrite = function_ref<const SCEV *(const SCEVIntegralCastExpr *)>;
  CastRewriter(ScalarEvolution &SE, Rewrite Change)
      : SCEVRewriteVisitor(SE), Change(Change) {}

  const SCEV *visitSignExtendExpr(const SCEVSignExtendExpr *E) {
    return Change(E);
  }
  const SCEV *visitZeroExtendExpr(const SCEVZeroExtendExpr *E) {
    return Change(E);
  }

  Rewrite Change;
};
} // namespace

/// Rewrites the loop's extended 32-bit counters in \p Number as 64-bit ones.
/// That is valid only until a counter wraps around, so a limit that rules this
/// out is added to \p R.
const SCEV *Hoister::widenCounters(const SCEV *Number, const Loop &L,
                                   Reach &R) const {
  const auto Widen = [&](const SCEVIntegralCastExpr *Cast) -> const SCEV * {
    const auto *Narrow = dyn_cast<SCEVAddRecExpr>(Cast->getOperand());
    Type *Wide = Cast->getType();
    if (!Narrow || Narrow->getLoop() != &L || !Narrow->isAffine() ||
        !Narrow->getType()->isIntegerTy(32) || !Wide->isIntegerTy(64))
      return Cast;
    const bool IsSigned = isa<SCEVSignExtendExpr>(Cast);
    const SCEV *Start = IsSigned
                            ? SE.getSignExtendExpr(Narrow->getStart(), Wide)
                            : SE.getZeroExtendExpr(Narrow->getStart(), Wide);
    const auto *Steps = dyn_cast<SCEVAddRecExpr>(SE.getAddRecExpr(
        Start, SE.getSignExtendExpr(Narrow->getStepRecurrence(SE), Wide), &L,
        SCEV::FlagAnyWrap));
    if (!Steps)
      return Cast;
    limit(SE.getAddExpr(atLastTurn(*Steps, R),
                        SE.getConstant(Wide, IsSigned ? uint64_t{1} << 31 : 0)),
          UINT32_MAX, R);
    return Steps;
  };
  return CastRewriter(SE, Widen).visit(Number);
}

/// Adds to \p Outer the extremes that \p Inner reaches over all iterations of
/// \p L. Returns false if they cannot be computed.
bool Hoister::leave(const Loop &L, Reach::Extreme Inner, Reach &Outer) const {
  if (SE.isLoopInvariant(Inner.Number, &L)) {
    Outer.Extremes.push_back(Inner);
    return true;
  }
  if (isa<SCEVCouldNotCompute>(SE.getSymbolicMaxBackedgeTakenCount(&L)))
    return false;
  const auto *Steps =
      dyn_cast<SCEVAddRecExpr>(widenCounters(Inner.Number, L, Outer));
  if (!Steps || Steps->getLoop() != &L || !Steps->isAffine())
    return false;

  const SCEV *Lowest = Steps->getStart(), *Highest = atLastTurn(*Steps, Outer);
  const SCEV *Step = Steps->getStepRecurrence(SE);
  const bool Falls = SE.isKnownNegative(Step);
  if (Falls)
    std::swap(Lowest, Highest);
  // A step of unknown sign is seldom negative, so assume that it is not, and
  // test that at run time.
  if (!Falls)
    limit(Step,
          APInt::getSignedMaxValue(Step->getType()->getIntegerBitWidth())
              .getZExtValue(),
          Outer);
  if (Inner.Most || Inner.Which & LowSide)
    Outer.Extremes.push_back({Lowest, LowSide, Inner.Most});
  if (Inner.Most || Inner.Which & HighSide)
    Outer.Extremes.push_back({Highest, HighSide, Inner.Most});
  return true;
}

bool Hoister::canExpand(const Reach &P, const Instruction *At) const {
  // Division by a variable is refused, since it takes a GPU dozens of
  // instructions.
  const auto IsUnfit = [&](const SCEV *Part) {
    if (const auto *Division = dyn_cast<SCEVUDivExpr>(Part))
      return !isa<SCEVConstant>(Division->getRHS());
    const auto *Leaf = dyn_cast<SCEVUnknown>(Part);
    return Leaf && !DT.dominates(Leaf->getValue(), At);
  };
  constexpr size_t MostExtremes = 8;
  return P.Extremes.size() <= MostExtremes &&
         all_of(P.Extremes, [&](const Reach::Extreme &E) {
           return !SCEVExprContains(E.Number, IsUnfit) &&
                  Expander.isSafeToExpandAt(E.Number, At);
         });
}

std::optional<Reach> Hoister::reachOf(const Filter &Bounds,
                                      const SCEV *Position, const Loop &Inner,
                                      const Loop &Outer) const {
  Reach Found{{{Position, BothSides}}};
  for (const Loop *L = &Inner; L != Outer.getParentLoop();
       L = L->getParentLoop()) {
    Reach Wider;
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
  Value *Stopped = B.getFalse();
  for (const Reach::Extreme &E : R.Extremes) {
    Type *Index = E.Number->getType();
    Value *Number =
        Expander.expandCodeFor(E.Number, Index, &*B.GetInsertPoint());
    Stopped = B.CreateOr(
        E.Most ? B.CreateICmpUGT(Number, ConstantInt::get(Index, E.Most))
               : Bounds.emitStop(B, Number, Bytes, E.Which),
        Stopped);
  }
  return Stopped;
}

} // namespace llvm::amdgpu_asan
