//===-- Filters.cpp -------------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Traces a pointer back to its origins, and emits the code that finds their
// bounds and compares an access with them.
//
//===----------------------------------------------------------------------===//

#include "Filters.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/Utils/Local.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/Module.h"

namespace llvm::amdgpu_asan {

static constexpr int64_t UsualSize = __asan::BoundsFilter::kUsualSize;

Value *emitAnyLane(IRBuilderBase &B, Value *Condition) {
  return B.CreateIsNotNull(
      B.CreateIntrinsic(B.getInt64Ty(), Intrinsic::amdgcn_ballot, {Condition}));
}

Value *Filter::emitStop(IRBuilderBase &B, Value *Position, Span Bytes,
                        Sides Which) const {
  const auto Number = [&](int64_t N) {
    return ConstantInt::getSigned(Position->getType(), N);
  };
  Position = B.CreateAdd(Position, Number(Bytes.Low));
  const int64_t Length = Bytes.High - Bytes.Low;
  Value *Stopped = IsClosed ? IsClosed : B.getFalse();
  if (usesOffsets()) {
    Value *Limit = B.CreateBinaryIntrinsic(
        Intrinsic::usub_sat, B.CreateZExtOrTrunc(End, Position->getType()),
        Number(Length - 1));
    return B.CreateOr(B.CreateICmpUGE(Position, Limit), Stopped);
  }
  if (Which & LowSide)
    Stopped = B.CreateOr(B.CreateICmpULT(Position, Begin), Stopped);
  if (Which & HighSide)
    Stopped = B.CreateOr(
        B.CreateICmpUGT(Position, B.CreateSub(End, Number(Length - UsualSize))),
        Stopped);
  return Stopped;
}

Value *Filter::emitStop(IRBuilderBase &B, Value *Position, Value *Size) const {
  Position = B.CreateZExt(Position, B.getInt64Ty());
  Value *Limit = usesOffsets() ? End : B.CreateAdd(End, B.getInt64(UsualSize));
  Value *Stopped = B.CreateICmpUGT(Position, Limit);
  Stopped =
      B.CreateOr(Stopped, B.CreateICmpUGT(B.CreateZExt(Size, B.getInt64Ty()),
                                          B.CreateSub(Limit, Position)));
  if (!usesOffsets())
    Stopped = B.CreateOr(Stopped, B.CreateICmpULT(Position, Begin));
  return IsClosed ? B.CreateOr(Stopped, IsClosed) : Stopped;
}

Evidence Filter::emitEvidence(IRBuilderBase &B, Value *Position,
                              Value *Size) const {
  Module &M = *B.GetInsertBlock()->getModule();
  Value *Zero = B.getInt64(0);
  const bool IsSole = usesOffsets() && Variables.size() == 1;
  Evidence Facts{Root, Position, B.CreateZExt(Size, B.getInt64Ty()), Zero,
                 Zero};
  if (usesOffsets())
    Facts.Root =
        IsSole && Variables[0].isLocal() ? Zero : emitFlatAddress(B, Root);
  for (const Variable &Var : Variables) {
    Value *IsThis =
        IsSole ? B.getTrue()
               : B.CreateICmpEQ(Facts.Root,
                                emitFlatAddress(B, Var.emitAddress(B)));
    Facts.Description = B.CreateSelect(
        IsThis, B.CreatePtrToInt(Var.description(M), B.getInt64Ty()),
        Facts.Description);
    Facts.RootSize = B.CreateSelect(IsThis, Var.emitSize(B), Facts.RootSize);
  }
  if (usesOffsets())
    Facts.Address =
        B.CreateAdd(B.CreateSExt(Position, B.getInt64Ty()), Facts.Root);
  return Facts;
}

static Value *stripOffsets(Value *Pointer) {
  return getUnderlyingObject(Pointer, /*MaxLookup=*/0);
}

/// Whether only phis and selects lie between the pointer and its origins.
static bool isBareOrigin(Value *Pointer, SmallPtrSetImpl<Value *> &Seen) {
  if (!isa<PHINode, SelectInst>(Pointer))
    return stripOffsets(Pointer) == Pointer->stripPointerCasts() &&
           !isa<PHINode, SelectInst>(stripOffsets(Pointer));
  return !Seen.insert(Pointer).second ||
         all_of(cast<User>(Pointer)->operands(), [&](Value *V) {
           return !V->getType()->isPointerTy() || isBareOrigin(V, Seen);
         });
}

/// Recognizes a walk through a list or a tree, in which a loop loads each value
/// of \p Pointer through the previous one. Returns the first value, or null.
static Value *startOfWalk(Value *Pointer) {
  auto *Phi = dyn_cast<PHINode>(Pointer);
  if (!Phi || Phi->getNumIncomingValues() != 2)
    return nullptr;
  const auto IsLink = [&](Value *Origin) {
    auto *Load = dyn_cast<LoadInst>(Origin);
    return Load && stripOffsets(Load->getPointerOperand()) == Phi;
  };
  for (const unsigned Next : {0, 1}) {
    Value *First = Phi->getIncomingValue(1 - Next);
    if (SmallPtrSet<Value *, 4> Seen;
        isBareOrigin(Phi, Seen) &&
        all_of(originsOf(Phi->getIncomingValue(Next)), IsLink) &&
        none_of(originsOf(First), IsLink))
      return First;
  }
  return nullptr;
}

const Filter *FilterFinder::filterOf(const Access &A) {
  // A pointer that a loop increments is a phi, but still has a single origin.
  const SmallVector<Value *> Origins = originsOf(A.Pointer);
  Value *Source = Origins.size() == 1 ? Origins[0] : stripOffsets(A.Pointer);
  Instruction *Wait =
      Origins.size() == 1 && !isa<Constant>(Source) && !Variable::at(Source)
          ? Pauses.lastBetween(Source, A.Inst)
          : nullptr;
  const auto [Entry, IsNew] = Filters.try_emplace({Source, Wait});
  if (IsNew)
    Entry->second = makeFilter(Source, Wait);
  return Entry->second.get();
}

std::unique_ptr<Filter> FilterFinder::makeFilter(Value *Source,
                                                 Instruction *Wait) {
  auto Made = std::make_unique<Filter>();
  bool AllAreVariables = true;
  for (Value *Origin : originsOf(Source)) {
    // Constant memory from an intrinsic, such as the dispatch packet, needs no
    // check.
    if (isa<IntrinsicInst>(Origin) && spaceOf(Origin) == ConstantSpace)
      return nullptr;
    const std::optional<Variable> Var = Variable::at(Origin);
    if (Var)
      Made->Variables.push_back(*Var);
    AllAreVariables &= Var || isa<UndefValue>(Origin);
    // Without a list of frames, the runtime has no bounds for an unknown
    // pointer to shared or per-thread memory.
    if (!Var && !isa<Constant>(Origin) && isLocalSpace(spaceOf(Origin)) &&
        isa<Constant>(Frames))
      return nullptr;
  }
  if (AllAreVariables && Made->Variables.empty())
    return nullptr;
  const bool HasGlobal =
      any_of(Made->Variables, [](const Variable &V) { return !V.isLocal(); });
  Made->MayGetPoison =
      (HasGlobal && RT.poisonsByHand()) ||
      (!AllAreVariables && RT.changesShadow(*Start->getFunction()));
  if (IRBuilder<> B(Start); HasGlobal)
    Made->IsClosed = RT.emitGlobalsHavePoison(B);

  if (Wait) {
    IRBuilder<> B(Wait);
    const Fields Found = lookUp(B, emitFlatAddress(B, Source), spaceOf(Source));
    Made->Root = Found[0];
    Made->End = Found[1];
    Made->Begin = Found[2];
    return Made;
  }
  if (Value *First = Made->Variables.empty() ? startOfWalk(Source) : nullptr) {
    const Fields Found = carry(First, nullptr);
    IRBuilder<> B(&*cast<PHINode>(Source)->getParent()->getFirstInsertionPt());
    Made->Root = emitFlatAddress(B, Source);
    Made->End = Found[1];
    Made->Begin = Found[2];
    Made->IsGuess = true;
    return Made;
  }
  const Fields Found =
      carry(Source, AllAreVariables ? Source->getType() : nullptr);
  Made->Root = Found[0];
  Made->End = Found[1];
  Made->Begin = AllAreVariables ? nullptr : Found[2];
  if (!AllAreVariables)
    return Made;
  // If the pointer only chooses among variables, as when a loop swaps two
  // buffers, it is its own root.
  if (SmallPtrSet<Value *, 4> Seen; isBareOrigin(Source, Seen))
    Made->Root = Source;
  const uint64_t Size = Made->Variables[0].Size;
  if (all_of(Made->Variables, [&](const Variable &V) {
        return V.hasFixedSize() && V.Size == Size;
      }))
    Made->End = ConstantInt::get(Made->End->getType(), Size);
  return Made;
}

FilterFinder::Fields FilterFinder::lookUp(IRBuilderBase &B, Value *Root,
                                          unsigned Space) {
  Root = B.CreateFreeze(Root);
  const bool MayBeLocal =
      !isa<Constant>(Frames) && Space != GlobalSpace && Space != ConstantSpace;
  Value *Ends = RT.emitFilter(B, Root, MayBeLocal ? Frames : nullptr);
  return {Root, B.CreateExtractElement(Ends, 1),
          B.CreateExtractElement(Ends, uint64_t{0})};
}

Filter FilterFinder::emitExactFilter(IRBuilderBase &B, const Filter &Guess) {
  const Fields Found = lookUp(B, Guess.Root, FlatSpace);
  return {Found[0], Found[2], Found[1], {}};
}

Filter FilterFinder::emitFilterOfPiece(IRBuilderBase &B, const Filter &OfPage) {
  Filter Made = OfPage;
  if (OfPage.usesOffsets() || OfPage.IsGuess)
    return Made;
  Value *Ends = RT.emitFilterOfPiece(B, OfPage.Root, OfPage.Begin, OfPage.End);
  Made.Begin = B.CreateExtractElement(Ends, uint64_t{0});
  Made.End = B.CreateExtractElement(Ends, 1);
  return Made;
}

/// If \p RootType is not null, the fields are the root, as a pointer of that
/// type, and the size. Otherwise they are a Filter's Root, End and Begin.
FilterFinder::Fields FilterFinder::fieldsOfOrigin(Value *Origin,
                                                  Type *RootType) {
  IRBuilder<> B(Start);
  if (auto *Definition = dyn_cast<Instruction>(Origin))
    if (const auto After = Definition->getInsertionPointAfterDef();
        After && !(isa<AllocaInst>(Definition) && Variable::at(Origin)))
      B.SetInsertPoint(&**After);
  const std::optional<Variable> Var = Variable::at(Origin);
  if (RootType)
    return {B.CreateAddrSpaceCast(Origin, RootType),
            Var ? Var->emitSize(B) : B.getInt64(0)};
  Value *Root = emitFlatAddress(B, Origin);
  if (Var)
    return {
        Root,
        B.CreateAdd(Root, B.CreateSub(Var->emitSize(B), B.getInt64(UsualSize))),
        Root};
  if (isa<UndefValue, ConstantPointerNull>(Origin))
    return {B.getInt64(0), B.getInt64(__asan::kClosedFilter.last),
            B.getInt64(__asan::kClosedFilter.begin)};
  return lookUp(B, Root, spaceOf(Origin));
}

/// Returns the filter's fields for \p Pointer. Each phi or select of the
/// pointer gets a matching phi or select for each field.
FilterFinder::Fields FilterFinder::carry(Value *Pointer, Type *RootType) {
  Pointer = stripOffsets(Pointer);
  if (const auto Known = Carried.find({Pointer, RootType});
      Known != Carried.end())
    return Known->second;
  Fields Made;
  if (auto *Phi = dyn_cast<PHINode>(Pointer)) {
    IRBuilder<> B(Phi);
    Type *Int64 = B.getInt64Ty();
    for (Type *T : RootType ? SmallVector<Type *, 3>{RootType, Int64}
                            : SmallVector<Type *, 3>{Int64, Int64, Int64})
      Made.push_back(B.CreatePHI(T, Phi->getNumIncomingValues()));
    Carried[{Pointer, RootType}] = Made; // The phi may lead back to itself.
    for (const Use &Incoming : Phi->incoming_values())
      for (auto [Own, Field] : zip(Made, carry(Incoming, RootType)))
        cast<PHINode>(Own)->addIncoming(Field, Phi->getIncomingBlock(Incoming));
  } else if (auto *Select = dyn_cast<SelectInst>(Pointer)) {
    const Fields IfTrue = carry(Select->getTrueValue(), RootType);
    const Fields IfFalse = carry(Select->getFalseValue(), RootType);
    IRBuilder<> B(Select);
    for (auto [First, Second] : zip(IfTrue, IfFalse))
      Made.push_back(B.CreateSelect(Select->getCondition(), First, Second));
  } else {
    Made = fieldsOfOrigin(Pointer, RootType);
  }
  return Carried[{Pointer, RootType}] = Made;
}

Value *FilterFinder::emitPosition(const Filter &Bounds, const Access &A) {
  IRBuilder<> B(A.Inst);
  if (!Bounds.usesOffsets())
    return emitFlatAddress(B, A.Pointer);
  const DataLayout &DL = A.Inst->getModule()->getDataLayout();
  Type *Index = DL.getIndexType(A.Pointer->getType());
  Value *Offset = ConstantInt::get(Index, 0);
  Value *Base = A.Pointer;
  while (isa<GEPOperator, AddrSpaceCastOperator>(Base)) {
    if (auto *Step = dyn_cast<GEPOperator>(Base))
      Offset = B.CreateAdd(
          B.CreateSExtOrTrunc(
              emitGEPOffset(&B, DL, Step, /*NoAssumptions=*/true), Index),
          Offset);
    Base = cast<Operator>(Base)->getOperand(0);
  }
  if (Base == Bounds.Root)
    return Offset;
  Value *Root = B.CreateAddrSpaceCast(Bounds.Root, A.Pointer->getType());
  return B.CreateSub(B.CreatePtrToInt(A.Pointer, Index),
                     B.CreatePtrToInt(Root, Index));
}

} // namespace llvm::amdgpu_asan
