//===-- Races.cpp ---------------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Instruments a module for --checks=race, with calls of the functions in
// asan_race_checks.cpp and asan_race_report.cpp.
//
//===----------------------------------------------------------------------===//

#include "Races.h"

#include "Selection.h"
#include "SharedShadow.h"
#include "Synchronization.h"
#include "Variables.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace llvm::amdgpu_asan {

static constexpr StringLiteral RacePrefix = "__asan_race";
static constexpr StringLiteral RaceMark = "amdgpu-asan.race";

/// Added to a site's kind, so that a race and an overflow on the same line get
/// separate reports.
static constexpr unsigned RaceSite = 1 << 8;

/// InstCombine and ArgumentPromotion name a load NAME.val when they move it
/// earlier, possibly to a path on which the program does not load at all.
static bool mayBeSpeculated(const Instruction &I) {
  return isa<LoadInst>(I) &&
         any_of(drop_begin(split(I.getName(), '.')), [](StringRef Part) {
           return Part.rtrim("0123456789") == "val";
         });
}

static SmallVector<Access, 2> sharedAccessesOf(Instruction &I) {
  SmallVector<Access, 2> Found = accessesOf(I);
  erase_if(Found, [](const Access &A) { return !mayBeShared(A.Pointer); });
  return Found;
}

void selectAccessesForRaces(Module &M) {
  for (Function &F : M)
    if (isChecked(F) && hasMode(F, Mode::Race))
      for (Instruction &I : instructions(F))
        if (!sharedAccessesOf(I).empty() && !mayAcquire(I) &&
            !mayBeSpeculated(I) && !(isa<LoadInst>(I) && I.isAtomic()))
          I.setMetadata(RaceMark, MDNode::get(M.getContext(), {}));
}

static SmallVector<Access, 2> selectedAccessesOf(Instruction &I) {
  if (!I.hasMetadata(RaceMark))
    return {};
  I.setMetadata(LLVMContext::MD_nosanitize, nullptr);
  return sharedAccessesOf(I);
}

/// The log2 of the largest granule, of up to 4 bytes, that the access does not
/// split.
static unsigned granuleShiftOf(const Access &A) {
  constexpr unsigned Largest = 2;
  const DataLayout &DL = A.Inst->getModule()->getDataLayout();
  Align Alignment(1 << Largest);
  if (const auto *Store = dyn_cast<StoreInst>(A.Inst);
      Store && Store->getValueOperand()->getType()->isAggregateType())
    return 0;
  if (isa<LoadInst, StoreInst>(A.Inst))
    Alignment = getLoadStoreAlignment(A.Inst);
  else if (const auto *Memory = dyn_cast<MemIntrinsic>(A.Inst))
    Alignment = (A.IsWrite ? Memory->getDestAlign()
                           : cast<MemTransferInst>(Memory)->getSourceAlign())
                    .valueOrOne();
  return std::min({Largest, Log2(Alignment),
                   computeKnownBits(A.Size, DL).countMinTrailingZeros()});
}

/// The log2 of the granule size for a kernel, or nothing if the kernel has no
/// access to check.
static std::optional<unsigned> granuleShiftOf(Function &Kernel) {
  const KernelReach Reached(Kernel);
  if (Reached.IsOpen)
    return 0;
  std::optional<unsigned> Shift;
  if (Reached.NamesSharedMemory)
    for (Function *F : Reached.Functions)
      for (Instruction &I : instructions(*F))
        for (const Access &A : selectedAccessesOf(I))
          Shift = std::min(Shift.value_or(~0U), granuleShiftOf(A));
  return Shift;
}

namespace {

struct SharedOffset {
  SharedOffset plus(uint64_t More) const {
    return {Base, static_cast<uint32_t>(Distance + More)};
  }

  Value *Base;
  uint32_t Distance;
};

class RaceInstrumenter {
public:
  /// \p Frames is null in unchecked code, whose barriers must still be counted.
  RaceInstrumenter(Function &F, Runtime &RT, Value *Frames)
      : F(F), RT(RT), B(F.getContext()),
        Frames(Frames ? Frames : B.getInt32(__asan::BoundsFrame::kNone)),
        FindsOnce(Frames && !F.hasOptNone()) {}

  void run();

private:
  Instruction *start() const;
  Value *shadow();
  CallInst *emitCall(StringRef Name, Type *Result, ArrayRef<Value *> Arguments);
  SharedOffset enterAccess(Value *Pointer);
  Value *emitStoreCheck(SharedOffset At, Value *Stored, Value *WholeSize);
  Value *emitCheck(const Access &A, SharedOffset At, Value *Size);
  void emitReport(const Access &A, SharedOffset At, Value *Size, Value *Found);
  void checkAccess(const Access &A);
  void checkBarrier(Instruction &Barrier);
  void checkCall(CallBase &Call);

  Function &F;
  Runtime &RT;
  IRBuilder<> B;
  Value *Frames;
  /// Whether the shadow is looked up once, at the function's start, rather than
  /// at each use. Unoptimized code has many flat accesses, few of which are to
  /// shared memory, so there the lookup waits until one is.
  bool FindsOnce;
  Value *Shadow = nullptr;
};

} // namespace

Instruction *RaceInstrumenter::start() const {
  return &*F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
}

Value *RaceInstrumenter::shadow() {
  if (!Shadow && FindsOnce)
    Shadow = findSharedShadow(RT, RacePrefix, start());
  return Shadow ? Shadow
                : findSharedShadow(RT, RacePrefix, &*B.GetInsertPoint());
}

CallInst *RaceInstrumenter::emitCall(StringRef Name, Type *Result,
                                     ArrayRef<Value *> Arguments) {
  CallInst *Call =
      RT.emitCall(B, (RacePrefix + "_" + Name).str(), Result, Arguments);
  Runtime::keepInPlace(*Call);
  return Call;
}

SharedOffset RaceInstrumenter::enterAccess(Value *Pointer) {
  if (spaceOf(Pointer) != SharedSpace)
    return {enterIfShared(B, Pointer), 0};
  APInt Distance(32, 0);
  Value *Base = Pointer->stripAndAccumulateConstantOffsets(
      F.getParent()->getDataLayout(), Distance, /*AllowNonInbounds=*/true);
  return {B.CreatePtrToInt(Base, B.getInt32Ty()),
          static_cast<uint32_t>(Distance.getZExtValue())};
}

/// The runtime compares stored values, and takes them four bytes at a time.
Value *RaceInstrumenter::emitStoreCheck(SharedOffset At, Value *Stored,
                                        Value *WholeSize) {
  const DataLayout &DL = F.getParent()->getDataLayout();
  Value *Found = B.getInt32(0);
  const auto Keep = [&](Value *Next) {
    Found = isa<Constant>(Found)
                ? Next
                : B.CreateSelect(B.CreateIsNotNull(Found), Found, Next);
  };
  Type *T = Stored->getType();
  if (T->isAggregateType()) {
    auto *Struct = dyn_cast<StructType>(T);
    const uint64_t Count =
        Struct ? Struct->getNumElements() : T->getArrayNumElements();
    for (unsigned Index = 0; Index < Count; ++Index)
      Keep(emitStoreCheck(
          At.plus(Struct
                      ? DL.getStructLayout(Struct)->getElementOffset(Index)
                      : DL.getTypeAllocSize(T->getArrayElementType()) * Index),
          B.CreateExtractValue(Stored, Index), WholeSize));
    return Found;
  }
  if (T->isPtrOrPtrVectorTy())
    Stored = B.CreatePtrToInt(Stored, DL.getIntPtrType(T));
  Stored =
      B.CreateBitCast(B.CreateFreeze(Stored),
                      B.getIntNTy(DL.getTypeSizeInBits(Stored->getType())));
  const uint64_t Size = DL.getTypeStoreSize(Stored->getType());
  for (uint64_t Done = 0; Done < Size; Done += 4) {
    Value *Part = B.CreateZExtOrTrunc(
        Done ? B.CreateLShr(Stored, 8 * Done) : Stored, B.getInt32Ty());
    Keep(emitCall("write", B.getInt32Ty(),
                  {shadow(), At.Base, B.getInt32(At.plus(Done).Distance),
                   B.getInt32(std::min<uint64_t>(4, Size - Done)), Part,
                   WholeSize}));
  }
  return Found;
}

Value *RaceInstrumenter::emitCheck(const Access &A, SharedOffset At,
                                   Value *Size) {
  Type *Int32 = B.getInt32Ty();
  if (isAtomicAccess(*A.Inst))
    return emitCall("atomic", Int32,
                    {shadow(), At.Base, B.getInt32(At.Distance), Size});
  if (!A.IsWrite)
    return emitCall("read", Int32,
                    {shadow(), At.Base, B.getInt32(At.Distance), Size});
  if (auto *Set = dyn_cast<MemSetInst>(A.Inst))
    return emitCall("set", Int32,
                    {shadow(), At.Base, B.getInt32(At.Distance), Size,
                     B.CreateZExt(B.CreateFreeze(Set->getValue()), Int32)});
  if (auto *Copy = dyn_cast<MemTransferInst>(A.Inst))
    return emitCall(
        "copy", Int32,
        {shadow(), At.Base, B.getInt32(At.Distance), Size,
         B.CreateAddrSpaceCast(Copy->getRawSource(), B.getPtrTy(FlatSpace))});
  return emitStoreCheck(At, cast<StoreInst>(A.Inst)->getValueOperand(), Size);
}

void RaceInstrumenter::emitReport(const Access &A, SharedOffset At, Value *Size,
                                  Value *Found) {
  const SharedVariable Var = emitSharedVariable(
      B, A.Pointer, B.CreateAdd(At.Base, B.getInt32(At.Distance)));
  const unsigned Kind = isAtomicAccess(*A.Inst) ? __asan::kKernelAtomic
                        : A.IsWrite             ? __asan::kKernelWrite
                                                : __asan::kKernelRead;
  emitCall("report", B.getVoidTy(),
           {RT.siteFor(*A.Inst, RaceSite | Kind), Frames, shadow(),
            B.getInt32(Kind), At.Base, B.getInt32(At.Distance), Size, Found,
            Var.Description, Var.Begin, Var.Size});
}

void RaceInstrumenter::checkAccess(const Access &A) {
  B.SetInsertPoint(A.Inst);
  const SharedOffset At = enterAccess(A.Pointer);
  Value *Size = B.CreateZExtOrTrunc(A.Size, B.getInt32Ty());
  Value *Found = emitCheck(A, At, Size);
  enterRarely(B, B.CreateIsNotNull(Found));
  emitReport(A, At, Size, Found);
}

void RaceInstrumenter::checkBarrier(Instruction &Barrier) {
  Value *Skipped = emitCall("barrier", B.getInt64Ty(), {shadow()});
  enterRarely(B, B.CreateIsNotNull(Skipped));
  emitCall("report_barrier", B.getVoidTy(),
           {RT.siteFor(Barrier, RaceSite | __asan::kKernelBarrier), Frames,
            Skipped});
}

void RaceInstrumenter::checkCall(CallBase &Call) {
  if (Function *Callee = Call.getCalledFunction())
    enterRarely(B, B.CreateIsNotNull(emitLacksMode(B, RacePrefix, *Callee)));
  emitCall("give_up", B.getVoidTy(), {shadow()});
}

void RaceInstrumenter::run() {
  const SmallVector<Instruction *> Original(
      make_pointer_range(instructions(F)));
  if (isKernel(F)) {
    const std::optional<unsigned> Shift = granuleShiftOf(F);
    if (!Shift)
      return;
    Shadow = claimSharedShadow(RT, RacePrefix, start(), {B.getInt32(*Shift)});
  }
  for (Instruction *I : Original) {
    for (const Access &A : selectedAccessesOf(*I))
      checkAccess(A);
    B.SetInsertPoint(I);
    if (isWorkgroupBarrier(*I))
      checkBarrier(*I);
    else if (mayAcquire(*I))
      emitCall("acquire", B.getVoidTy(), {shadow()});
    else if (endsWorkItem(*I))
      leaveSharedShadow(RT, RacePrefix, I, shadow());
    else if (auto *Call = dyn_cast<CallBase>(I); Call && leavesModule(*Call))
      checkCall(*Call);
  }
}

void checkRaces(Module &M, Runtime &RT,
                const DenseMap<const Function *, Value *> &Frames) {
  if (hasMode(M, Mode::Race))
    for (Function *F : announceMode(M, RacePrefix))
      RaceInstrumenter(*F, RT, Frames.lookup(F)).run();
}

} // namespace llvm::amdgpu_asan
