//===-- ProvenOverflows.cpp -----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Keeps the overflows of variables that the optimizer can prove.
//
//===----------------------------------------------------------------------===//

#include "ProvenOverflows.h"

#include "Variables.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/ModRef.h"

namespace llvm::amdgpu_asan {

/// Takes whether the access writes, and then the fields of Evidence.
static constexpr StringLiteral MarkerName = "__asan_proven_overflow";

static bool markIfOutside(const Access &A) {
  Module &M = *A.Inst->getModule();
  const auto *Size = dyn_cast<ConstantInt>(A.Size);
  if (!Size)
    return false;
  APInt Offset(M.getDataLayout().getIndexTypeSizeInBits(A.Pointer->getType()),
               0);
  Value *Base = A.Pointer->stripAndAccumulateConstantOffsets(
      M.getDataLayout(), Offset, /*AllowNonInbounds=*/true);
  Value *Origin = getUnderlyingObject(Base);
  const std::optional<Variable> Var = Variable::at(Origin);
  if (!Var || !Var->hasFixedSize())
    return false;
  // What is larger than the variable fits at no offset.
  const bool IsOffsetKnown = Base == Origin;
  if (Size->getZExtValue() <= Var->Size &&
      (!IsOffsetKnown || Offset.ule(Var->Size - Size->getZExtValue())))
    return false;

  IRBuilder<> B(A.Inst);
  Type *Int64 = B.getInt64Ty();
  Value *Root =
      Var->isLocal() ? B.getInt64(0) : emitFlatAddress(B, Var->emitAddress(B));
  Value *Distance = B.getInt64(Offset.getSExtValue());
  if (!IsOffsetKnown) {
    Value *Address = emitFlatAddress(B, A.Pointer);
    Distance = B.CreateSub(Address, emitFlatAddress(B, Origin));
  }
  CallInst *Marker = B.CreateCall(
      M.getOrInsertFunction(MarkerName, B.getVoidTy(), B.getInt1Ty(), Int64,
                            Int64, Int64, Int64, Int64),
      {B.getInt1(A.IsWrite), Root, B.CreateAdd(Root, Distance),
       B.getInt64(Size->getZExtValue()),
       B.CreatePtrToInt(Var->description(M), Int64), B.getInt64(Var->Size)});
  Marker->setDoesNotThrow();
  Marker->addFnAttr(Attribute::NoMerge);
  Marker->setMemoryEffects(MemoryEffects::inaccessibleMemOnly());
  return true;
}

bool markProvenOverflows(Function &F) {
  bool Found = false;
  for (Instruction &I : instructions(F))
    for (const Access &A : accessesOf(I))
      if (markIfOutside(A)) {
        leaveUnchecked(I);
        Found = true;
      }
  return Found;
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
