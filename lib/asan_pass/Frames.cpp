//===-- Frames.cpp --------------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Builds the list of BoundsFrames on the GPU's stack, and adds the hidden
// argument that passes the list from caller to callee.
//
//===----------------------------------------------------------------------===//

#include "Frames.h"

#include "Accesses.h"
#include "Selection.h"
#include "Variables.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/CallPromotionUtils.h"

namespace llvm::amdgpu_asan {

using __asan::BoundsFrame;
using __asan::BoundsVariable;

static constexpr StringLiteral FramedAttribute = "amdgpu-asan-framed";

static constexpr StringLiteral ListedMark = "amdgpu-asan.listed";

static Constant *emptyList(const Function &F) {
  return ConstantInt::get(Type::getInt32Ty(F.getContext()), BoundsFrame::kNone);
}

static SmallVector<CallInst *> directCallsOf(Function &F) {
  SmallVector<CallInst *> Calls;
  for (const Use &U : F.uses())
    if (auto *Call = dyn_cast<CallInst>(U.getUser());
        Call && Call->isCallee(&U) && !Call->isMustTailCall() &&
        Call->getFunctionType() == F.getFunctionType())
      Calls.push_back(Call);
  return Calls;
}

static bool wantsFrames(Function &F) {
  if (isKernel(F) || F.isVarArg() || F.isIntrinsic() || F.isInterposable() ||
      any_of(F, [](BasicBlock &B) { return B.getTerminatingMustTailCall(); }))
    return false;
  if (!F.isDeclaration())
    return isChecked(F) &&
           (F.hasExternalLinkage() || !directCallsOf(F).empty());
  // Functions of ROCm's, OpenMP's and our own runtime keep their signatures.
  return !F.getName().starts_with("__") && !F.getName().starts_with("omp_") &&
         !directCallsOf(F).empty();
}

/// Gives \p From a body that calls \p To.
static void forward(Function &From, Function &To) {
  IRBuilder<> B(BasicBlock::Create(From.getContext(), "", &From));
  SmallVector<Value *> Arguments(make_pointer_range(From.args()));
  Arguments.resize(To.arg_size(), emptyList(From));
  CallInst *Call = B.CreateCall(&To, Arguments);
  Call->setCallingConv(To.getCallingConv());
  Call->setAttributes(To.getAttributes().removeFnAttributes(To.getContext()));
  Call->setTailCall(
      none_of(From.args(), [](Argument &A) { return A.hasByValAttr(); }));
  B.CreateRet(Call->getType()->isVoidTy() ? nullptr : Call);
  From.removeFnAttr(Attribute::SanitizeAddress);
}

static void redirect(CallInst &Call, Function &Framed) {
  SmallVector<Value *> Arguments(Call.args());
  Arguments.push_back(emptyList(Framed));
  SmallVector<OperandBundleDef> Bundles;
  Call.getOperandBundlesAsDefs(Bundles);
  CallInst *New = IRBuilder<>(&Call).CreateCall(&Framed, Arguments, Bundles);
  New->setCallingConv(Call.getCallingConv());
  New->setAttributes(Call.getAttributes());
  New->copyMetadata(Call);
  New->takeName(&Call);
  Call.replaceAllUsesWith(New);
  Call.eraseFromParent();
}

static void addFrameArgument(Function &F) {
  SmallVector<Type *> Parameters(F.getFunctionType()->params());
  Parameters.push_back(emptyList(F)->getType());
  Function *Framed = Function::Create(
      FunctionType::get(F.getReturnType(), Parameters, false), F.getLinkage(),
      F.getAddressSpace(), F.getName() + ".framed", F.getParent());
  Framed->copyAttributesFrom(&F);
  Framed->addFnAttr(FramedAttribute);
  if (!Framed->hasLocalLinkage())
    Framed->setVisibility(GlobalValue::HiddenVisibility);
  for (CallInst *Call : directCallsOf(F))
    redirect(*Call, *Framed);
  if (F.isDeclaration()) {
    Framed->setLinkage(GlobalValue::WeakAnyLinkage);
    return forward(*Framed, F);
  }

  if (!F.hasExternalLinkage())
    Framed->setLinkage(GlobalValue::InternalLinkage);
  Framed->splice(Framed->begin(), &F);
  Framed->copyMetadata(&F, 0);
  F.clearMetadata();
  for (auto [Old, New] : zip(F.args(), Framed->args())) {
    New.takeName(&Old);
    Old.replaceAllUsesWith(&New);
  }
  if (!F.use_empty() || !F.isDiscardableIfUnused())
    return forward(F, *Framed);
  Framed->takeName(&F);
  F.eraseFromParent();
}

/// Only a direct call can pass the list of frames on. So an indirect call first
/// compares its target with the module's functions of the same type, if there
/// are few enough, and calls a match directly.
static void makeCallsDirect(Module &M) {
  constexpr size_t MostTargets = 16;
  DenseMap<FunctionType *, SmallVector<Function *>> Targets;
  SmallVector<CallInst *> Calls;
  for (Function &F : make_filter_range(M, isChecked)) {
    if (!isKernel(F) && F.hasAddressTaken())
      Targets[F.getFunctionType()].push_back(&F);
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallInst>(&I);
          Call && Call->isIndirectCall() && !Call->isMustTailCall())
        Calls.push_back(Call);
  }
  for (CallInst *Call : Calls)
    if (const auto &Likely = Targets[Call->getFunctionType()];
        Likely.size() <= MostTargets)
      for (Function *Target : Likely)
        if (Target->getCallingConv() == Call->getCallingConv() &&
            isLegalToPromote(*Call, Target))
          promoteCallWithIfThenElse(*Call, Target);
}

void addFrameArguments(Module &M) {
  makeCallsDirect(M);
  SmallVector<Function *> Functions;
  for (Function &F : M)
    if (wantsFrames(F))
      Functions.push_back(&F);
  for (Function *F : Functions)
    addFrameArgument(*F);
}

/// Whether this use lets the pointer escape to code that cannot trace it back
/// to its origin.
static bool losesOrigin(const Use &Pointer) {
  const User *U = Pointer.getUser();
  if (const auto *Call = dyn_cast<CallBase>(U)) {
    const Function *Callee = Call->getCalledFunction();
    return !Callee ||
           (!Callee->isIntrinsic() && !Callee->getName().starts_with("__"));
  }
  if (isa<StoreInst>(U))
    return Pointer.getOperandNo() == 0;
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(U))
    return Pointer.getOperandNo() != 0;
  return isa<ReturnInst, InsertValueInst, InsertElementInst, FreezeInst>(U);
}

using VariableMap = MapVector<Value *, Variable>;

/// Adds to \p Found the variables behind the pointer operands for which
/// \p Counts is true. Most globals are left out, since their redzones show
/// where they end.
static void addVariablesBehind(Function &F,
                               function_ref<bool(const Use &)> Counts,
                               bool OnlyShared, VariableMap &Found) {
  for (Instruction &I : instructions(F))
    for (const Use &Operand : I.operands()) {
      if (!Operand->getType()->isPointerTy() || !Counts(Operand))
        continue;
      const SmallVector<Value *> Origins = originsOf(Operand);
      for (Value *Origin : Origins)
        if (const auto Var = Variable::at(Origin);
            Var && (OnlyShared ? spaceOf(Var->Definition) == SharedSpace
                               : Var->lacksRedzones()))
          Found.insert({Var->Definition, *Var});
    }
}

static VariableMap escapingVariablesOf(Function &F) {
  // Shared variables outlive the call that uses them, so a kernel also lists
  // those of the functions that it calls.
  SetVector<Function *> Reached;
  Reached.insert(&F);
  for (size_t Next = 0; isKernel(F) && Next < Reached.size(); ++Next)
    for (Instruction &I : instructions(*Reached[Next]))
      if (auto *Call = dyn_cast<CallBase>(&I);
          Call && Call->getCalledFunction())
        Reached.insert(Call->getCalledFunction());
  VariableMap Found;
  for (Function *Each : Reached)
    addVariablesBehind(*Each, losesOrigin, Each != &F, Found);
  if (Found.empty())
    return Found;
  // Also list the variables whose address is cast to an integer. Otherwise a
  // pointer to one could be mistaken for the end pointer of its listed
  // neighbour. These variables alone do not justify a frame.
  for (Function *Each : Reached)
    addVariablesBehind(
        *Each, [](const Use &U) { return isa<PtrToIntInst>(U.getUser()); },
        Each != &F, Found);
  return Found;
}

static Value *emitFrame(IRBuilderBase &B, Function &F,
                        const VariableMap &Variables) {
  const uint64_t Size =
      sizeof(BoundsFrame) + Variables.size() * sizeof(BoundsVariable);
  // The frame is the last alloca, so that the program's arrays do not move.
  AllocaInst *Frame = B.CreateAlloca(ArrayType::get(B.getInt8Ty(), Size),
                                     PrivateSpace, nullptr, "asan.frame");
  Frame->setAlignment(Align(alignof(BoundsFrame)));
  const auto Store = [&](uint64_t Offset, Value *Field) {
    leaveUnchecked(*B.CreateStore(
        Field, B.CreateConstGEP1_32(B.getInt8Ty(), Frame, Offset)));
  };
  Value *Parent = emptyList(F), *ReturnAddress = B.getInt64(0);
  if (F.hasFnAttribute(FramedAttribute))
    Parent = F.getArg(F.arg_size() - 1);
  if (!isKernel(F)) {
    ReturnAddress = B.CreatePtrToInt(B.CreateIntrinsic(B.getPtrTy(),
                                                       Intrinsic::returnaddress,
                                                       {B.getInt32(0)}),
                                     B.getInt64Ty());
    // If link-time optimization inlined the function, the return address would
    // be that of its caller.
    F.removeFnAttr(Attribute::AlwaysInline);
    F.addFnAttr(Attribute::NoInline);
  }
  Store(offsetof(BoundsFrame, parent), Parent);
  Store(offsetof(BoundsFrame, variable_count), B.getInt32(Variables.size()));
  Store(offsetof(BoundsFrame, return_address), ReturnAddress);
  uint64_t Offset = sizeof(BoundsFrame);
  for (const Variable &Var : make_second_range(Variables)) {
    Store(Offset + offsetof(BoundsVariable, begin),
          emitFlatAddress(B, Var.emitAddress(B)));
    Store(Offset + offsetof(BoundsVariable, size), Var.emitSize(B));
    Store(Offset + offsetof(BoundsVariable, description),
          B.CreatePtrToInt(Var.description(*F.getParent()), B.getInt64Ty()));
    Offset += sizeof(BoundsVariable);
    if (auto *Alloca = dyn_cast<AllocaInst>(Var.Definition))
      Alloca->setMetadata(ListedMark, MDNode::get(F.getContext(), {}));
  }
  return B.CreatePtrToInt(Frame, B.getInt32Ty());
}

Value *buildFrame(Function &F, Instruction *Start) {
  const VariableMap Variables = escapingVariablesOf(F);
  if (isKernel(F) && Variables.empty())
    return emptyList(F);
  IRBuilder<> B(Start);
  B.SetCurrentDebugLocation({});
  Value *Head = emitFrame(B, F, Variables);
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I);
        Call && Call->hasFnAttr(FramedAttribute))
      Call->setArgOperand(Call->arg_size() - 1, Head);
  return Head;
}

/// Works around a bug of LLVM 22, which folds a variable's offset in the stack
/// frame into a negative offset from its flat address, and gets the carry
/// wrong. Our gaps move variables, and would trigger the bug in programs that
/// work without checks. Empty inline assembly hides the constant.
static void hideNegativeOffsets(AllocaInst &Alloca) {
  for (User *Flat : Alloca.users()) {
    if (!isa<AddrSpaceCastInst>(Flat))
      continue;
    for (User *U : Flat->users()) {
      auto *Step = dyn_cast<GetElementPtrInst>(U);
      auto *Index = Step && Step->getNumIndices() == 1
                        ? dyn_cast<ConstantInt>(Step->getOperand(1))
                        : nullptr;
      if (!Index || !Index->isNegative())
        continue;
      Type *T = Index->getType();
      Step->setOperand(
          1, IRBuilder<>(Step).CreateCall(
                 InlineAsm::get(FunctionType::get(T, {T}, false), "", "=v,0",
                                /*hasSideEffects=*/false),
                 {Index}));
    }
  }
}

void separateListedVariables(Function &F) {
  constexpr uint64_t Gap = 32;
  for (Instruction &I : F.getEntryBlock()) {
    if (!I.hasMetadata(ListedMark))
      continue;
    auto &Alloca = cast<AllocaInst>(I);
    if (const std::optional<Variable> Var = Variable::at(&Alloca)) {
      IRBuilder<> B(&Alloca);
      Alloca.setAllocatedType(ArrayType::get(B.getInt8Ty(), Var->Size + Gap));
      Alloca.setOperand(0, B.getInt32(1));
      hideNegativeOffsets(Alloca);
    }
  }
}

} // namespace llvm::amdgpu_asan
