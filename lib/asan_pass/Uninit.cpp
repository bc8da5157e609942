//===-- Uninit.cpp --------------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Instruments a module for --checks=uninit, with calls of the functions in
// asan_uninit_checks.cpp.
//
//===----------------------------------------------------------------------===//

#include "Uninit.h"

#include "LoadUses.h"
#include "Selection.h"
#include "SharedShadow.h"
#include "Variables.h"

#include "asan_device/asan_written_layout.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace llvm::amdgpu_asan {

using __asan::kWordSize;

static constexpr StringLiteral UninitPrefix = "__asan_uninit";
static constexpr StringLiteral UninitMark = "amdgpu-asan.uninit";
/// The kind of this mode's sites, so that a use of unwritten bytes and an
/// overflow on the same line get separate reports.
static constexpr unsigned UninitSite = 1 << 9;

/// Whether the pointer may be to a block or to shared memory.
static bool mayBeTracked(Value *Pointer) {
  const SmallVector<Value *> Origins = originsOf(Pointer);
  return spaceOf(Pointer) != PrivateSpace && any_of(Origins, [](Value *Origin) {
           const auto Var = Variable::at(Origin);
           // Constant memory from an intrinsic, such as the dispatch packet, is
           // not tracked.
           return Var ? spaceOf(Origin) == SharedSpace
                      : spaceOf(Origin) != PrivateSpace &&
                            !(isa<IntrinsicInst>(Origin) &&
                              spaceOf(Origin) == ConstantSpace);
         });
}

void selectLoadsForUninit(Module &M) {
  for (Function &F : M)
    if (isChecked(F) && hasMode(F, Mode::Uninit))
      for (Instruction &I : instructions(F))
        if (isa<LoadInst>(I) && !I.isAtomic())
          for (const Access &A : accessesOf(I))
            if (mayBeTracked(A.Pointer) &&
                cast<ConstantInt>(A.Size)->getZExtValue() <=
                    __asan::kLongestPeek)
              I.setMetadata(UninitMark, MDNode::get(M.getContext(), {}));
}

/// Whether \p Call is inline assembly or a builtin that may write memory in a
/// way that allAccessesOf does not describe.
static bool writesUnseen(CallBase &Call) {
  StringRef Text;
  if (Call.isInlineAsm())
    Text = cast<InlineAsm>(Call.getCalledOperand())->getAsmString();
  else if (isa<IntrinsicInst>(Call) && Call.mayWriteToMemory() &&
           allAccessesOf(Call).empty() && !isa<MemIntrinsic>(Call))
    Text = Call.getCalledFunction()->getName();
  static constexpr StringLiteral Words[] = {"store", "write", "atomic",
                                            "scatter", "lds"};
  return !Text.contains("lane") &&
         any_of(Words, [&](StringRef Word) { return Text.contains(Word); });
}

namespace {

class UninitInstrumenter {
public:
  /// \p Frames is null in unchecked code, whose writes must still be recorded.
  UninitInstrumenter(Function &F, Runtime &RT, Value *Frames)
      : F(F), RT(RT), B(F.getContext()), Frames(Frames) {}

  void run(FunctionAnalysisManager &Analyses);

private:
  Value *shadowFor(const Value *Pointer);
  CallInst *emitCall(StringRef Name, Type *Result, ArrayRef<Value *> Arguments);
  Value *emitState(Value *Pointer);
  Value *emitTest(Value *Pointer, uint64_t Size, Align Alignment);
  void emitReport(LoadInst &Load, const LoadUse &Use, Value *Unwritten);
  void checkLoad(LoadInst &Load, ArrayRef<LoadUse> Uses);
  void markWholeWords(Value *Pointer, uint64_t Size);
  void noteWrite(const Access &A);
  void noteCall(CallBase &Call);

  Function &F;
  Runtime &RT;
  IRBuilder<> B;
  Value *Frames;
  Value *Shadow = nullptr;
  /// For each store that copies a load's bytes, the mask of the unwritten ones.
  DenseMap<const Instruction *, Value *> Carried;
};

} // namespace

/// The shadow of shared memory, or an empty one if \p Pointer cannot point
/// there. A null \p Pointer stands for any memory.
Value *UninitInstrumenter::shadowFor(const Value *Pointer) {
  Value *None = Constant::getNullValue(FixedVectorType::get(B.getInt32Ty(), 4));
  if (Pointer && !mayBeShared(Pointer))
    return None;
  if (!Shadow)
    Shadow = isKernel(F)
                 ? None
                 : findSharedShadow(
                       RT, UninitPrefix,
                       &*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  return Shadow;
}

CallInst *UninitInstrumenter::emitCall(StringRef Name, Type *Result,
                                       ArrayRef<Value *> Arguments) {
  return RT.emitCall(B, (UninitPrefix + "_" + Name).str(), Result, Arguments);
}

Value *UninitInstrumenter::emitState(Value *Pointer) {
  Type *Int64 = B.getInt64Ty();
  if (spaceOf(Pointer) == SharedSpace)
    return emitCall(
        "state_of_shared", Int64,
        {shadowFor(Pointer), B.CreatePtrToInt(Pointer, B.getInt32Ty())});
  Value *Address = emitFlatAddress(B, Pointer);
  return mayBeShared(Pointer)
             ? emitCall("state_of_flat", Int64, {shadowFor(Pointer), Address})
             : emitCall("state_of_global", Int64, {Address});
}

static bool isWholeWords(uint64_t Size, Align Alignment) {
  return Size % kWordSize == 0 && Alignment >= Align(kWordSize) &&
         Size <= __asan::kLongestPeek;
}

static Constant *statesOfWrittenWords(LLVMContext &Context, uint64_t Size) {
  return ConstantInt::get(
      Context,
      APInt::getSplat(8 * Size / kWordSize, APInt(8, __asan::kWordIsWritten)));
}

/// Emits a quick test that is true if some of the bytes may be unwritten.
Value *UninitInstrumenter::emitTest(Value *Pointer, uint64_t Size,
                                    Align Alignment) {
  if (isWholeWords(Size, Alignment)) {
    Constant *Written = statesOfWrittenWords(B.getContext(), Size);
    Value *States = B.CreateAlignedLoad(
        Written->getType(),
        B.CreateIntToPtr(emitState(Pointer), B.getPtrTy(GlobalSpace)),
        Align(1));
    return B.CreateICmpNE(B.CreateAnd(States, Written), Written);
  }
  if (Size > Alignment.value() || Size > kWordSize)
    return B.getTrue();
  Value *State = emitState(Pointer);
  return B.CreateIsNotNull(emitCall(
      "test_bytes", B.getInt32Ty(),
      {State, B.CreatePtrToInt(Pointer, B.getInt32Ty()), B.getInt32(Size)}));
}

void UninitInstrumenter::emitReport(LoadInst &Load, const LoadUse &Use,
                                    Value *Unwritten) {
  Value *All = B.getInt64(maskTrailingOnes<uint64_t>(Use.Size));
  Unwritten = B.CreateAnd(B.CreateLShr(Unwritten, Use.Offset), All);
  enterRarely(B, Use.What == LoadUse::NeededWhole
                     ? B.CreateICmpEQ(Unwritten, All)
                     : B.CreateIsNotNull(Unwritten));
  Value *Pointer = Load.getPointerOperand();
  Value *Address =
      B.CreateAdd(emitFlatAddress(B, Pointer), B.getInt64(Use.Offset));
  const SharedVariable Var =
      emitSharedVariable(B, Pointer, B.CreateTrunc(Address, B.getInt32Ty()));
  Runtime::markAsReporting(*emitCall(
      "report", B.getVoidTy(),
      {RT.siteFor(Load, UninitSite), Frames, shadowFor(Pointer), Address,
       B.getInt32(Use.Size), Unwritten, Var.Description, Var.Begin, Var.Size}));
}

void UninitInstrumenter::checkLoad(LoadInst &Load, ArrayRef<LoadUse> Uses) {
  Value *Pointer = Load.getPointerOperand();
  const uint64_t Size =
      F.getParent()->getDataLayout().getTypeStoreSize(Load.getType());
  B.SetInsertPoint(&Load);
  Value *IsSuspect = emitTest(Pointer, Size, Load.getAlign());
  BasicBlock *Usual = B.GetInsertBlock();
  enterRarely(B, IsSuspect);
  Value *Peeked = emitCall(
      "peek", B.getInt64Ty(),
      {shadowFor(Pointer), emitFlatAddress(B, Pointer), B.getInt32(Size)});
  Instruction *RareEnd = &*B.GetInsertPoint();
  PHINode *Unwritten = IRBuilder<>(&Load).CreatePHI(B.getInt64Ty(), 2);
  Unwritten->addIncoming(B.getInt64(0), Usual);
  Unwritten->addIncoming(Peeked, RareEnd->getParent());
  for (const LoadUse &Use : Uses) {
    const bool IsAtLoad = Use.At == &Load;
    B.SetInsertPoint(IsAtLoad ? RareEnd : Use.At);
    B.SetCurrentDebugLocation(Load.getDebugLoc());
    if (Use.What != LoadUse::Copied) {
      emitReport(Load, Use, IsAtLoad ? Peeked : Unwritten);
      continue;
    }
    Carried[Use.At] =
        B.CreateOr(B.CreateAnd(B.CreateLShr(Unwritten, Use.Offset),
                               maskTrailingOnes<uint64_t>(Use.Size)),
                   B.CreateAnd(Unwritten, __asan::kUnwrittenAreFilled));
  }
}

static Align alignmentOfWrite(const Instruction &I) {
  if (const auto *Store = dyn_cast<StoreInst>(&I))
    return Store->getAlign();
  if (const auto *Set = dyn_cast<MemSetInst>(&I))
    return Set->getDestAlign().valueOrOne();
  /// An atomic access is naturally aligned, and one that is smaller than a word
  /// fails isWholeWords by its size.
  return Align(kWordSize);
}

void UninitInstrumenter::markWholeWords(Value *Pointer, uint64_t Size) {
  B.CreateAlignedStore(
      statesOfWrittenWords(B.getContext(), Size),
      B.CreateIntToPtr(emitState(Pointer), B.getPtrTy(GlobalSpace)), Align(1));
}

void UninitInstrumenter::noteWrite(const Access &A) {
  B.SetInsertPoint(A.Inst);
  const auto *Fixed = dyn_cast<ConstantInt>(A.Size);
  auto *Copy = dyn_cast<MemTransferInst>(A.Inst);
  if (Copy || !Fixed || Fixed->getZExtValue() > __asan::kLongestPeek) {
    Value *Source = Copy && mayBeTracked(Copy->getRawSource())
                        ? Copy->getRawSource()
                        : nullptr;
    emitCall("copy", B.getVoidTy(),
             {shadowFor(Source && mayBeShared(Source) ? Source : A.Pointer),
              emitFlatAddress(B, A.Pointer),
              Source ? emitFlatAddress(B, Source) : B.getInt64(0),
              B.CreateZExt(A.Size, B.getInt64Ty())});
    return;
  }
  const uint64_t Size = Fixed->getZExtValue();
  const Align Alignment = alignmentOfWrite(*A.Inst);
  Value *Unwritten = Carried.lookup(A.Inst);
  if (!isWholeWords(Size, Alignment)) {
    Value *IsNew = emitTest(A.Pointer, Size, Alignment);
    enterRarely(B, Unwritten ? B.CreateOr(B.CreateIsNotNull(Unwritten), IsNew)
                             : IsNew);
  } else if (Unwritten) {
    Instruction *Rare = nullptr, *Usual = nullptr;
    SplitBlockAndInsertIfThenElse(
        B.CreateIsNotNull(Unwritten), A.Inst, &Rare, &Usual,
        MDBuilder(B.getContext()).createUnlikelyBranchWeights());
    B.SetInsertPoint(Usual);
    markWholeWords(A.Pointer, Size);
    B.SetInsertPoint(Rare);
  } else {
    markWholeWords(A.Pointer, Size);
    return;
  }
  emitCall("poke", B.getVoidTy(),
           {shadowFor(A.Pointer), emitFlatAddress(B, A.Pointer),
            B.getInt32(Size), Unwritten ? Unwritten : B.getInt64(0)});
}

void UninitInstrumenter::noteCall(CallBase &Call) {
  B.SetInsertPoint(&Call);
  if (leavesModule(Call) && Call.getCalledFunction())
    enterRarely(B, emitLacksMode(B, UninitPrefix, *Call.getCalledFunction()));
  emitCall("give_up", B.getVoidTy(), {shadowFor(nullptr)});
}

void UninitInstrumenter::run(FunctionAnalysisManager &Analyses) {
  const SmallVector<Instruction *> Original(
      make_pointer_range(instructions(F)));
  Analyses.invalidate(F, PreservedAnalyses::none());
  SmallVector<std::pair<LoadInst *, SmallVector<LoadUse, 2>>> Loads;
  for (Instruction *I : Original)
    if (Frames && I->hasMetadata(UninitMark))
      Loads.emplace_back(cast<LoadInst>(I),
                         usesOf(*cast<LoadInst>(I), Analyses));
  if (isKernel(F) && KernelReach(F).mayHaveSharedMemory())
    Shadow = claimSharedShadow(
        RT, UninitPrefix, &*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca(),
        {});
  for (const auto &[Load, Uses] : Loads)
    if (!Uses.empty())
      checkLoad(*Load, Uses);
  for (Instruction *I : Original) {
    for (const Access &A : allAccessesOf(*I))
      if (A.IsWrite && mayBeTracked(A.Pointer))
        noteWrite(A);
    auto *Call = dyn_cast<CallBase>(I);
    if (endsWorkItem(*I) && !isa<Constant>(shadowFor(nullptr)))
      leaveSharedShadow(RT, UninitPrefix, I, Shadow);
    else if (Call && (leavesModule(*Call) || writesUnseen(*Call)))
      noteCall(*Call);
  }
}

void checkUninit(Module &M, FunctionAnalysisManager &Analyses, Runtime &RT,
                 const DenseMap<const Function *, Value *> &Frames) {
  if (hasMode(M, Mode::Uninit))
    for (Function *F : announceMode(M, UninitPrefix))
      UninitInstrumenter(*F, RT, Frames.lookup(F)).run(Analyses);
}

} // namespace llvm::amdgpu_asan
