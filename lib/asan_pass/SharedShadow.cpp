//===-- SharedShadow.cpp --------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What the race and uninit checks have in common: emits the calls that claim,
// find and release the shadow of a workgroup's shared memory, and finds out
// whether a callee in another module has the same checks.
//
//===----------------------------------------------------------------------===//

#include "SharedShadow.h"

#include "Selection.h"
#include "Variables.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace llvm::amdgpu_asan {

bool mayBeShared(const Value *Pointer) {
  if (spaceOf(Pointer) != FlatSpace)
    return spaceOf(Pointer) == SharedSpace;
  const SmallVector<Value *> Origins = originsOf(Pointer);
  return any_of(Origins, [](const Value *Origin) {
    const auto *Arg = dyn_cast<Argument>(Origin);
    return spaceOf(Origin) == SharedSpace ||
           (spaceOf(Origin) == FlatSpace &&
            !(Arg && isKernel(*Arg->getParent())));
  });
}

Value *enterIfShared(IRBuilderBase &B, Value *Pointer) {
  if (spaceOf(Pointer) == FlatSpace) {
    const DebugLoc Where = B.getCurrentDebugLocation();
    Value *IsShared = B.CreateIntrinsic(B.getInt1Ty(),
                                        Intrinsic::amdgcn_is_shared, {Pointer});
    B.SetInsertPoint(SplitBlockAndInsertIfThen(IsShared, B.GetInsertPoint(),
                                               /*Unreachable=*/false));
    B.SetCurrentDebugLocation(Where);
  }
  // The offset is also the low half of the flat address.
  return B.CreatePtrToInt(Pointer, B.getInt32Ty());
}

Instruction *enterRarely(IRBuilderBase &B, Value *Condition) {
  const DebugLoc Where = B.getCurrentDebugLocation();
  Instruction *Rest = &*B.GetInsertPoint();
  B.SetInsertPoint(SplitBlockAndInsertIfThen(
      Condition, Rest, /*Unreachable=*/false,
      MDBuilder(B.getContext()).createUnlikelyBranchWeights()));
  B.SetCurrentDebugLocation(Where);
  return Rest;
}

bool isDefinedElsewhere(const Function &F) {
  // addFrameArguments gives a declared function a weak NAME.framed, which the
  // linker replaces with the real one.
  return F.isDeclaration() ||
         (F.isInterposable() && F.getName().ends_with(".framed"));
}

bool leavesModule(const CallBase &Call) {
  const Function *Callee = Call.getCalledFunction();
  if (!Callee)
    return !Call.isInlineAsm();
  return isDefinedElsewhere(*Callee) && !Callee->isIntrinsic() &&
         !Callee->getName().starts_with("__asan_");
}

static bool isOrHoldsSharedVariable(const Value *V) {
  if (isa<GlobalValue>(V))
    return spaceOf(V) == SharedSpace;
  return isa<Constant>(V) &&
         any_of(cast<Constant>(V)->operand_values(), isOrHoldsSharedVariable);
}

KernelReach::KernelReach(Function &Kernel) {
  // OpenCL passes shared memory as an argument.
  NamesSharedMemory = any_of(Kernel.args(), [](const Argument &Arg) {
    return Arg.getType()->isPointerTy() && spaceOf(&Arg) == SharedSpace;
  });
  Functions.insert(&Kernel);
  for (size_t Next = 0; Next < Functions.size(); ++Next)
    for (Instruction &I : instructions(*Functions[Next])) {
      NamesSharedMemory |= any_of(I.operand_values(), isOrHoldsSharedVariable);
      auto *Call = dyn_cast<CallBase>(&I);
      if (Call && leavesModule(*Call))
        IsOpen = true;
      else if (Function *Callee = Call ? Call->getCalledFunction() : nullptr;
               Callee && !Callee->isDeclaration())
        Functions.insert(Callee);
    }
}

/// A constant by which a caller in another module learns whether the function
/// was built with the mode. The defining module sets it to 1, which overrides
/// the weak 0 in the caller's module.
static GlobalVariable *modeFlagOf(Function &F, StringRef Prefix,
                                  bool IsDefinedHere) {
  StringRef Callee = F.getName();
  Callee.consume_back(".framed");
  const std::string Name = (Prefix + "_mode." + Callee).str();
  Module &M = *F.getParent();
  if (GlobalVariable *Known = M.getNamedGlobal(Name))
    return Known;
  Type *Int32 = Type::getInt32Ty(M.getContext());
  auto *Flag =
      new GlobalVariable(M, Int32, /*isConstant=*/true,
                         IsDefinedHere ? GlobalValue::ExternalLinkage
                                       : GlobalValue::WeakAnyLinkage,
                         ConstantInt::get(Int32, IsDefinedHere), Name, nullptr,
                         GlobalValue::NotThreadLocal, ConstantSpace);
  Flag->setVisibility(GlobalValue::HiddenVisibility);
  return Flag;
}

SmallVector<Function *> announceMode(Module &M, StringRef Prefix) {
  SmallVector<Function *> Functions;
  for (Function &F : M)
    if (!isDefinedElsewhere(F) && !F.hasFnAttribute(Attribute::Naked))
      Functions.push_back(&F);
  for (Function *F : Functions)
    if (F->hasExternalLinkage() && !isKernel(*F))
      modeFlagOf(*F, Prefix, /*IsDefinedHere=*/true);
  return Functions;
}

Value *emitLacksMode(IRBuilderBase &B, StringRef Prefix, Function &Callee) {
  return B.CreateIsNull(B.CreateLoad(
      B.getInt32Ty(), modeFlagOf(Callee, Prefix, /*IsDefinedHere=*/false)));
}

SharedVariable emitSharedVariable(IRBuilderBase &B, const Value *Pointer,
                                  Value *Offset) {
  SharedVariable Found{B.getInt64(0), B.getInt32(0), B.getInt32(0)};
  const SmallVector<Value *> Origins = originsOf(Pointer);
  for (Value *Origin : Origins) {
    const auto Var = Variable::at(Origin);
    if (!Var || spaceOf(Var->Definition) != SharedSpace)
      continue;
    Value *Start = B.CreatePtrToInt(Var->Definition, B.getInt32Ty());
    Value *Bytes = B.CreateTrunc(Var->emitSize(B), B.getInt32Ty());
    Value *IsThis = Origins.size() == 1
                        ? B.getTrue()
                        : B.CreateICmpULT(B.CreateSub(Offset, Start), Bytes);
    Value *Text = B.CreatePtrToInt(
        Var->description(*B.GetInsertBlock()->getModule()), B.getInt64Ty());
    Found = {B.CreateSelect(IsThis, Text, Found.Description),
             B.CreateSelect(IsThis, Start, Found.Begin),
             B.CreateSelect(IsThis, Bytes, Found.Size)};
  }
  return Found;
}

static CallInst *emitShadowCall(Runtime &RT, const Twine &Name,
                                Instruction *Start,
                                ArrayRef<Value *> Arguments) {
  IRBuilder<> B(Start);
  return RT.emitCall(B, Name.str(), FixedVectorType::get(B.getInt32Ty(), 4),
                     Arguments);
}

Value *claimSharedShadow(Runtime &RT, StringRef Prefix, Instruction *Start,
                         ArrayRef<Value *> Arguments) {
  CallInst *Claim = emitShadowCall(RT, Prefix + "_enter", Start, Arguments);
  Claim->setConvergent();
  return Claim;
}

Value *findSharedShadow(Runtime &RT, StringRef Prefix, Instruction *Start) {
  return emitShadowCall(RT, Prefix + "_find", Start, {});
}

bool endsWorkItem(const Instruction &I) {
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    return Call->getIntrinsicID() == Intrinsic::amdgcn_endpgm;
  return isa<ReturnInst>(I) && isKernel(*I.getFunction());
}

void leaveSharedShadow(Runtime &RT, StringRef Prefix, Instruction *End,
                       Value *Shadow) {
  IRBuilder<> B(End);
  if (!isa<ReturnInst>(End))
    Runtime::keepInPlace(*RT.emitCall(B, "__asan_shared_shadow_end_wave",
                                      B.getVoidTy(), {Shadow}));
  RT.emitCall(B, (Prefix + "_leave").str(), B.getVoidTy(), {Shadow});
}

} // namespace llvm::amdgpu_asan
