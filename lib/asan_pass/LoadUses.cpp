//===-- LoadUses.cpp ------------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Follows a load's value to the places that depend on it.
//
//===----------------------------------------------------------------------===//

#include "LoadUses.h"

#include "Accesses.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

namespace llvm::amdgpu_asan {

static constexpr StringLiteral SourceMark = "amdgpu-asan.source-load";

/// Clang stores a bit-field by changing the word around it.
static bool isForBitFieldStore(LoadInst &Load) {
  using namespace PatternMatch;
  if (!Load.hasOneUse() ||
      !match(Load.user_back(), m_OneUse(m_And(m_Value(), m_ConstantInt()))))
    return false;
  const User *Merged = Load.user_back()->user_back();
  return match(Merged, m_Or(m_Value(), m_Value())) &&
         any_of(Merged->users(), [&](const User *U) {
           return isa<StoreInst>(U) &&
                  U->getOperand(1) == Load.getPointerOperand();
         });
}

/// A small struct is passed and returned as scalars, which may hold padding.
static bool isPartOfPassedStruct(const Use &U) {
  if (const auto *Call = dyn_cast<CallBase>(U.getUser()))
    return Call->isArgOperand(&U) && !isa<IntrinsicInst>(Call) &&
           !Call->paramHasAttr(Call->getArgOperandNo(&U), Attribute::NoUndef);
  const auto *Return = dyn_cast<ReturnInst>(U.getUser());
  return Return && !Return->getFunction()->hasRetAttribute(Attribute::NoUndef);
}

void markSourceLoads(Function &F) {
  for (Instruction &I : instructions(F))
    if (auto *Load = dyn_cast<LoadInst>(&I);
        Load && Load->getType()->isSingleValueType() &&
        !Load->getType()->isVectorTy() &&
        !isa<AllocaInst>(getUnderlyingObject(Load->getPointerOperand())) &&
        !isForBitFieldStore(*Load) &&
        none_of(Load->uses(), isPartOfPassedStruct))
      Load->setMetadata(SourceMark, MDNode::get(F.getContext(), {}));
}

namespace {

class UseFinder {
public:
  UseFinder(LoadInst &Load, const LoopInfo &Loops)
      : DL(Load.getModule()->getDataLayout()), Loops(Loops) {}

  /// \p Bytes holds those of the load from \p Offset on, unchanged.
  void followBytes(Instruction &Bytes, uint64_t Offset, uint64_t Size);

  SmallVector<LoadUse, 2> Found;

private:
  Instruction *findEffect(const Use &U, unsigned Depth) const;

  const DataLayout &DL;
  const LoopInfo &Loops;
};

} // namespace

/// Whether the result depends on all of each operand. That leaves out selects
/// and the bitwise operations, with which the optimizer guards and packs.
static bool dependsOnOperands(const Instruction &I) {
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    return Call->doesNotAccessMemory() && !Call->isConvergent() &&
           (Call->getType()->isFPOrFPVectorTy() || isa<MinMaxIntrinsic>(Call));
  if (isa<BinaryOperator>(I))
    return !I.isBitwiseLogicOp() && !I.isShift();
  return isa<CmpInst, GetElementPtrInst, UnaryOperator, SExtInst, ZExtInst,
             FPExtInst, FPTruncInst, SIToFPInst, UIToFPInst, FPToSIInst,
             FPToUIInst, AddrSpaceCastInst>(I);
}

/// A place where the value is sure to matter. The optimizer may have moved a
/// computation out of the condition that guards it, but not its effect.
Instruction *UseFinder::findEffect(const Use &U, unsigned Depth) const {
  constexpr unsigned Deepest = 8;
  auto *I = cast<Instruction>(U.getUser());
  if (isa<BranchInst, SwitchInst, LoadInst, AtomicRMWInst>(I))
    return I;
  if (const auto *Call = dyn_cast<CallBase>(I);
      Call && !isa<IntrinsicInst>(Call) && Call->isArgOperand(&U) &&
      Call->paramHasAttr(Call->getArgOperandNo(&U), Attribute::NoUndef))
    return I;
  // A widened copy is still a copy.
  if (isa<StoreInst>(I))
    return U.getOperandNo() == 1 || (Depth && !isa<ZExtInst>(U.get()))
               ? I
               : nullptr;
  // A sum that a loop carries along.
  if (auto *Phi = dyn_cast<PHINode>(I))
    return Depth && Loops.isLoopHeader(Phi->getParent()) &&
                   Loops.getLoopFor(Phi->getParent())
                       ->contains(Phi->getIncomingBlock(U)) &&
                   isa<BinaryOperator, IntrinsicInst>(U.get())
               ? Phi->getIncomingBlock(U)->getTerminator()
               : nullptr;
  // Results are packed into vectors for their stores.
  const bool IsPacked = Depth && isa<InsertElementInst>(I);
  if (Depth < Deepest && (IsPacked || dependsOnOperands(*I)))
    for (const Use &Next : I->uses())
      if (Instruction *Effect = findEffect(Next, Depth + 1))
        return Effect;
  return nullptr;
}

void UseFinder::followBytes(Instruction &Bytes, uint64_t Offset,
                            uint64_t Size) {
  using namespace PatternMatch;
  Instruction *Effect = nullptr;
  for (const Use &U : Bytes.uses()) {
    auto &I = *cast<Instruction>(U.getUser());
    const uint64_t Own = I.getType()->isSized()
                             ? DL.getTypeStoreSize(I.getType()).getFixedValue()
                             : 0;
    const auto FollowPart = [&](uint64_t Start) {
      if (Start < Size)
        followBytes(I, Offset + Start, std::min(Own, Size - Start));
    };
    uint64_t Number = 0;
    if (isa<StoreInst>(I) && U.getOperandNo() == 0) {
      Found.push_back({LoadUse::Copied, Offset, Size, &I});
    } else if (isa<BitCastInst, TruncInst, IntToPtrInst, PtrToIntInst>(I)) {
      FollowPart(0);
    } else if (U.getOperandNo() == 0 &&
               match(&I, m_ExtractElt(m_Value(), m_ConstantInt(Number)))) {
      FollowPart(Number * Own);
    } else if (match(&I, m_LShr(m_Value(), m_ConstantInt(Number))) &&
               Number % 8 == 0) {
      FollowPart(Number / 8);
    } else if (!Effect) {
      Effect = findEffect(U, 0);
    }
  }
  if (Effect)
    Found.push_back({LoadUse::Needed, Offset, Size, Effect});
}

SmallVector<LoadUse, 2> usesOf(LoadInst &Load,
                               FunctionAnalysisManager &Analyses) {
  const uint64_t Size =
      Load.getModule()->getDataLayout().getTypeStoreSize(Load.getType());
  UseFinder Finder(Load, Analyses.getResult<LoopAnalysis>(*Load.getFunction()));
  Finder.followBytes(Load, 0, Size);
  if (!Load.hasMetadata(SourceMark))
    return Finder.Found;
  erase_if(Finder.Found,
           [](const LoadUse &Use) { return Use.What != LoadUse::Copied; });
  // Programs also copy structs word by word.
  const bool IsOnlyCopied = Finder.Found.size() == Load.getNumUses();
  Finder.Found.push_back(
      {IsOnlyCopied ? LoadUse::NeededWhole : LoadUse::Needed, 0, Size, &Load});
  return Finder.Found;
}

} // namespace llvm::amdgpu_asan
