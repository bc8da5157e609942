//===-- Probes.cpp --------------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Builds probes. A probe is the comparison with a filter that one access needs,
// or that several neighbouring accesses share.
//
//===----------------------------------------------------------------------===//

#include "Probes.h"

#include "llvm/Analysis/ScalarEvolutionExpressions.h"

namespace llvm::amdgpu_asan {

static constexpr int64_t LongestStep = __asan::kLongestSpan / 2;

static bool isProvenSafe(const Probe &P, Instruction *At, ScalarEvolution &SE,
                         LazyValueInfo &LVI) {
  const auto *Size = dyn_cast<ConstantInt>(P.Bounds->End);
  if (P.Bounds->MayGetPoison || !P.Bounds->usesOffsets() || !Size ||
      !P.hasFixedSize() || Size->getValue().ult(P.Bytes.High))
    return false;
  const ConstantRange Range =
      SE.getUnsignedRange(SE.getSCEV(P.Position))
          .intersectWith(
              LVI.getConstantRange(P.Position, At, /*UndefAllowed=*/false),
              ConstantRange::Unsigned);
  return Range.getUnsignedMax().ule(Size->getZExtValue() - P.Bytes.High);
}

std::optional<Probe> Probe::of(const Access &A, FilterFinder &Finder,
                               ScalarEvolution &SE, LazyValueInfo &LVI) {
  const Filter *Bounds = Finder.filterOf(A);
  if (!Bounds)
    return std::nullopt;
  Probe Made{Bounds, FilterFinder::emitPosition(*Bounds, A), {0, 0}};
  if (const auto *Size = dyn_cast<ConstantInt>(A.Size))
    if (Size->getValue().ule(LongestStep))
      Made.Bytes.High = Size->getSExtValue();
  if (isProvenSafe(Made, A.Inst, SE, LVI))
    return std::nullopt;
  return Made;
}

std::optional<int64_t> Probe::absorb(const Probe &Other, ScalarEvolution &SE) {
  if (Other.Bounds != Bounds || !hasFixedSize() || !Other.hasFixedSize() ||
      Other.Position->getType() != Position->getType())
    return std::nullopt;
  const auto *Gap = dyn_cast<SCEVConstant>(
      SE.getMinusSCEV(SE.getSCEV(Other.Position), SE.getSCEV(Position)));
  if (!Gap || Gap->getAPInt().abs().ugt(LongestStep))
    return std::nullopt;
  const int64_t Distance = Gap->getAPInt().getSExtValue();
  Bytes = {std::min(Bytes.Low, Distance),
           std::max(Bytes.High, Distance + Other.Bytes.High)};
  return Distance;
}

} // namespace llvm::amdgpu_asan
