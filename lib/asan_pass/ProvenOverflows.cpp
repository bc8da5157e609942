//===-- ProvenOverflows.cpp -----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Preserves the overflows of variables that the optimizer could prove and would
// then delete. Each gets a marker call, which later becomes a report.
//
//===----------------------------------------------------------------------===//

#include "ProvenOverflows.h"

#include "Variables.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/ModRef.h"

namespace llvm::amdgpu_asan {

/// The marker function. Its arguments are whether the access writes, and then
/// the fields of Evidence.
static constexpr StringLiteral MarkerName = "__asan_proven_overflow";

/// Metadata on an access that markChoice has already given its markers.
static constexpr StringLiteral ChoiceMark = "amdgpu-asan.choice";

/// Returns the pointer without its constant offsets, and adds those to
/// \p Offset.
static Value *stripConstantOffsets(Value *Pointer, const Instruction &At,
                                   int64_t &Offset) {
  const DataLayout &DL = At.getModule()->getDataLayout();
  APInt Steps(DL.getIndexTypeSizeInBits(Pointer->getType()), 0);
  Value *Base = Pointer->stripAndAccumulateConstantOffsets(
      DL, Steps, /*AllowNonInbounds=*/true);
  Offset += Steps.getSExtValue();
  return Base;
}

static Value *emitDistance(const Access &A, Value *Origin) {
  IRBuilder<> B(A.Inst);
  if (int64_t Offset = 0;
      stripConstantOffsets(A.Pointer, *A.Inst, Offset) == Origin)
    return B.getInt64(Offset);
  Value *Address = emitFlatAddress(B, A.Pointer);
  return B.CreateSub(Address, emitFlatAddress(B, Origin));
}

static void mark(const Access &A, const Variable &Var, Value *Distance) {
  Module &M = *A.Inst->getModule();
  IRBuilder<> B(A.Inst);
  Type *Int64 = B.getInt64Ty();
  Value *Root =
      Var.isLocal() ? B.getInt64(0) : emitFlatAddress(B, Var.emitAddress(B));
  CallInst *Marker = B.CreateCall(
      M.getOrInsertFunction(MarkerName, B.getVoidTy(), B.getInt1Ty(), Int64,
                            Int64, Int64, Int64, Int64),
      {B.getInt1(A.IsWrite), Root, B.CreateAdd(Root, Distance),
       B.CreateZExt(A.Size, Int64), B.CreatePtrToInt(Var.description(M), Int64),
       B.getInt64(Var.Size)});
  Marker->setDoesNotThrow();
  Marker->addFnAttr(Attribute::NoMerge);
  Marker->setMemoryEffects(MemoryEffects::inaccessibleMemOnly());
}

/// Marks an access of a fixed size to a variable of a fixed size, if the offset
/// from \p OffsetIn is out of bounds. \p OffsetIn returns nothing if the offset
/// is unknown.
static bool
markIfOutside(const Access &A,
              function_ref<std::optional<uint64_t>(Value *Origin)> OffsetIn) {
  Value *Origin = getUnderlyingObject(A.Pointer);
  const std::optional<Variable> Var = Variable::at(Origin);
  const auto *Size = dyn_cast<ConstantInt>(A.Size);
  if (!Var || !Var->hasFixedSize() || !Size)
    return false;
  // An access that is larger than the variable is bad at any offset.
  if (Size->getZExtValue() <= Var->Size &&
      OffsetIn(Origin).value_or(0) <= Var->Size - Size->getZExtValue())
    return false;
  mark(A, *Var, emitDistance(A, Origin));
  leaveUnchecked(*A.Inst);
  return true;
}

/// Marks an access through a select of variables, one of which it overflows.
/// The optimizer would assume that this variable is never chosen.
static bool markChoice(const Access &A) {
  int64_t Common = 0;
  auto *Choice =
      dyn_cast<SelectInst>(stripConstantOffsets(A.Pointer, *A.Inst, Common));
  auto *Size = dyn_cast<ConstantInt>(A.Size);
  if (!Choice || !Size || A.Inst->hasMetadata(ChoiceMark))
    return false;
  for (const bool Side : {true, false}) {
    int64_t Offset = Common;
    const std::optional<Variable> Var = Variable::at(stripConstantOffsets(
        Side ? Choice->getTrueValue() : Choice->getFalseValue(), *A.Inst,
        Offset));
    if (!Var || !Var->hasFixedSize() ||
        (Offset >= 0 && Offset + Size->getZExtValue() <= Var->Size))
      continue;
    // The marker's size is zero unless this variable is chosen, and an access
    // of no bytes is never reported.
    IRBuilder<> B(A.Inst);
    Value *IsChosen = B.CreateICmpEQ(Choice->getCondition(), B.getInt1(Side));
    Access IfChosen = A;
    IfChosen.Size =
        B.CreateSelect(IsChosen, Size, ConstantInt::get(Size->getType(), 0));
    mark(IfChosen, *Var, B.getInt64(Offset));
    A.Inst->setMetadata(ChoiceMark, MDNode::get(B.getContext(), {}));
  }
  return A.Inst->hasMetadata(ChoiceMark);
}

static bool markEach(Function &F, function_ref<bool(const Access &)> Mark) {
  bool Found = false;
  for (Instruction &I : instructions(F))
    for (const Access &A : accessesOf(I))
      Found |= Mark(A);
  return Found;
}

static std::optional<uint64_t> constantOffset(const Access &A, Value *Origin) {
  int64_t Offset = 0;
  if (stripConstantOffsets(A.Pointer, *A.Inst, Offset) != Origin)
    return std::nullopt;
  return Offset;
}

bool markProvenOverflows(Function &F) {
  return markEach(F, [](const Access &A) {
    return markChoice(A) || markIfOutside(A, [&](Value *Origin) {
             return constantOffset(A, Origin);
           });
  });
}

/// The highest offset into a constant global that the access reaches in a loop
/// with a fixed number of iterations.
static std::optional<uint64_t>
farthestOffset(const Access &A, Value *Origin,
               FunctionAnalysisManager &Analyses) {
  const auto *Global = dyn_cast<GlobalVariable>(Origin);
  if (!Global || !Global->isConstant())
    return std::nullopt;
  Function &F = *A.Inst->getFunction();
  auto &SE = Analyses.getResult<ScalarEvolutionAnalysis>(F);
  const SCEV *Address = SE.getSCEV(A.Pointer);
  const auto *Base = dyn_cast<SCEVUnknown>(SE.getPointerBase(Address));
  const auto *Steps = dyn_cast<SCEVAddRecExpr>(SE.removePointerBase(Address));
  if (!Base || Base->getValue()->stripPointerCasts() != Origin || !Steps)
    return std::nullopt;
  const BasicBlock *Latch = Steps->getLoop()->getLoopLatch();
  const auto *Count =
      dyn_cast<SCEVConstant>(SE.getBackedgeTakenCount(Steps->getLoop()));
  if (!Count || !Latch || Steps->getLoop()->getExitingBlock() != Latch ||
      !Analyses.getResult<DominatorTreeAnalysis>(F).dominates(
          A.Inst->getParent(), Latch))
    return std::nullopt;
  const auto *First = dyn_cast<SCEVConstant>(Steps->getStart());
  const auto *Last = dyn_cast<SCEVConstant>(Steps->evaluateAtIteration(
      SE.getTruncateOrZeroExtend(Count, Steps->getType()), SE));
  if (!First || !Last)
    return std::nullopt;
  return APIntOps::umax(First->getAPInt(), Last->getAPInt()).getLimitedValue();
}

bool markOverflowsOfConstants(Function &F, FunctionAnalysisManager &Analyses) {
  return markEach(F, [&](const Access &A) {
    return markIfOutside(
        A, [&](Value *Origin) { return farthestOffset(A, Origin, Analyses); });
  });
}

void lowerProvenOverflows(Function &F, Runtime &RT, Value *Frames) {
  const Function *Marker = F.getParent()->getFunction(MarkerName);
  if (!Marker)
    return;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Call = dyn_cast<CallInst>(&I);
    if (!Call || Call->getCalledFunction() != Marker)
      continue;
    const auto Arg = [&](unsigned Index) { return Call->getArgOperand(Index); };
    IRBuilder<> B(Call);
    RT.emitJudgement(B, {Call, nullptr, Arg(3), Arg(0) == B.getTrue()}, Frames,
                     {Arg(1), Arg(2), Arg(3), Arg(4), Arg(5)});
    Call->eraseFromParent();
  }
}

// Markers are left where checked code was inlined into unchecked code.
void eraseOverflowMarker(Module &M) {
  Function *Marker = M.getFunction(MarkerName);
  if (!Marker)
    return;
  for (User *U : make_early_inc_range(Marker->users()))
    cast<Instruction>(U)->eraseFromParent();
  Marker->eraseFromParent();
}

} // namespace llvm::amdgpu_asan
