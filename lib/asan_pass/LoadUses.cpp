//===-- LoadUses.cpp ------------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// For --checks=uninit: follows a load's value to the instructions that depend
// on it, to tell which of the loaded bytes must have been written.
//
//===----------------------------------------------------------------------===//

#include "LoadUses.h"

#include "Accesses.h"

#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/Regex.h"

namespace llvm::amdgpu_asan {

static constexpr StringLiteral SourceMark = "amdgpu-asan.source-load";

/// Clang stores a bit-field by loading the word around it, changing some bits
/// and storing it back. That load is not a use of the word.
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

/// Whether \p F is HIP's own memcpy, or a copy or move constructor or
/// assignment operator.
static bool copiesBytes(const Function &F) {
  static const Regex Names("__hip_hc_memcpy|(aS|C[12])E(RK?|O)S[0-9A-Z]*_$");
  return Names.match(F.getName());
}

/// Libraries copy structs as volatile words, so volatile loads get no mark.
void markSourceLoads(Function &F) {
  if (copiesBytes(F))
    return;
  for (Instruction &I : instructions(F))
    if (auto *Load = dyn_cast<LoadInst>(&I);
        Load && !Load->isVolatile() && Load->getType()->isSingleValueType() &&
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

  /// Records the uses of \p Bytes, which holds \p Size unchanged bytes of the
  /// load, from \p Offset on.
  void followBytes(Instruction &Bytes, uint64_t Offset, uint64_t Size);

  SmallVector<LoadUse, 2> Found;

private:
  Instruction *findEffect(const Use &U, unsigned Depth) const;
  Instruction *findEffectOf(const Instruction &Result, unsigned Depth) const;
  Instruction *findEffectOfPhi(const Use &U, unsigned Depth) const;

  const DataLayout &DL;
  const LoopInfo &Loops;
};

} // namespace

/// Whether the result depends on every bit of each operand. That excludes
/// selects and bitwise operations, which the optimizer uses to guard speculated
/// values and to pack several values into one.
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

/// The first index and the count of the vector elements that a shuffle takes
/// from this operand, if they are adjacent.
static std::optional<std::pair<unsigned, unsigned>> lanesTaken(const Use &U) {
  const auto *Shuffle = dyn_cast<ShuffleVectorInst>(U.getUser());
  if (!Shuffle)
    return std::nullopt;
  const unsigned Count = cast<FixedVectorType>(U->getType())->getNumElements();
  APInt Taken(Count, 0);
  for (const int Lane : Shuffle->getShuffleMask())
    if (Lane >= 0 && Lane / Count == U.getOperandNo())
      Taken.setBit(Lane % Count);
  if (!Taken.isShiftedMask())
    return std::nullopt;
  return std::pair(Taken.countr_zero(), Taken.popcount());
}

static bool takesAllLanes(const Use &U) {
  const auto Lanes = lanesTaken(U);
  return Lanes &&
         Lanes->second == cast<FixedVectorType>(U->getType())->getNumElements();
}

/// Finds an instruction at which the used value is sure to matter, or null. The
/// optimizer may have moved a computation out of the condition that guards it,
/// but cannot have moved the computation's effect.
Instruction *UseFinder::findEffect(const Use &U, unsigned Depth) const {
  auto *I = cast<Instruction>(U.getUser());
  if (isa<BranchInst, SwitchInst, LoadInst, AtomicRMWInst>(I))
    return I;
  if (const auto *Call = dyn_cast<CallBase>(I);
      Call && !isa<IntrinsicInst>(Call) && Call->isArgOperand(&U) &&
      Call->paramHasAttr(Call->getArgOperandNo(&U), Attribute::NoUndef))
    return I;
  // Storing the value matters only if it was computed with. A zero-extended
  // copy is still a copy.
  if (isa<StoreInst>(I))
    return U.getOperandNo() == 1 || (Depth && !isa<ZExtInst>(U.get()))
               ? I
               : nullptr;
  if (isa<PHINode>(I))
    return Depth ? findEffectOfPhi(U, Depth) : nullptr;
  // The optimizer packs results into vectors in order to store them.
  const bool IsPacked =
      Depth && (isa<InsertElementInst>(I) || takesAllLanes(U));
  // A select of truth values is a logical operation.
  const bool Chooses = isa<SelectInst>(I) && U.getOperandNo() == 0 &&
                       !I->getType()->isIntOrIntVectorTy(1);
  return IsPacked || Chooses || dependsOnOperands(*I) ? findEffectOf(*I, Depth)
                                                      : nullptr;
}

Instruction *UseFinder::findEffectOf(const Instruction &Result,
                                     unsigned Depth) const {
  constexpr unsigned Deepest = 8;
  if (Depth < Deepest)
    for (const Use &Next : Result.uses())
      if (Instruction *Effect = findEffect(Next, Depth + 1))
        return Effect;
  return nullptr;
}

Instruction *UseFinder::findEffectOfPhi(const Use &U, unsigned Depth) const {
  const auto &Phi = *cast<PHINode>(U.getUser());
  BasicBlock *From = Phi.getIncomingBlock(U);
  if (!isa<BinaryOperator, IntrinsicInst, SelectInst>(U.get()))
    return nullptr;
  // A value that the loop carries along, such as a sum, matters at the back
  // edge.
  if (Loops.isLoopHeader(Phi.getParent()))
    return Loops.getLoopFor(Phi.getParent())->contains(From)
               ? From->getTerminator()
               : nullptr;
  // The result of one of several branches matters at the end of its branch, if
  // the phi has an effect.
  return From->getSingleSuccessor() && findEffectOf(Phi, Depth)
             ? From->getTerminator()
             : nullptr;
}

/// The optimizer tests the last member of a small struct by comparing the whole
/// struct with a constant, padding included.
static bool ordersAgainstConstant(const Instruction &I) {
  const auto *Compare = dyn_cast<ICmpInst>(&I);
  return Compare && Compare->isRelational() &&
         isa<Constant>(Compare->getOperand(1));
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
    } else if (const auto Lanes = lanesTaken(U)) {
      const uint64_t Lane = DL.getTypeStoreSize(I.getType()->getScalarType());
      for (const Use &Next : I.uses())
        if (Instruction *At = findEffect(Next, 0);
            At && (Lanes->first + Lanes->second) * Lane <= Size) {
          Found.push_back({LoadUse::Needed, Offset + Lanes->first * Lane,
                           Lanes->second * Lane, At});
          break;
        }
    } else if (ordersAgainstConstant(I)) {
      if (Instruction *At = findEffect(U, 0))
        Found.push_back({LoadUse::NeededWhole, Offset, Size, At});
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
  // A value that is only copied to shared memory is reported when it is used
  // from there.
  if (IsOnlyCopied && !Load.use_empty() &&
      all_of(Finder.Found, [](const LoadUse &Use) {
        return spaceOf(getUnderlyingObject(Use.At->getOperand(1))) ==
               SharedSpace;
      }))
    return Finder.Found;
  Finder.Found.push_back(
      {IsOnlyCopied ? LoadUse::NeededWhole : LoadUse::Needed, 0, Size, &Load});
  return Finder.Found;
}

} // namespace llvm::amdgpu_asan
