//===-- Checks.cpp --------------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Puts the checks into one function.
//
//===----------------------------------------------------------------------===//

#include "Checks.h"

#include "Filters.h"
#include "Hoisting.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LazyValueInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

namespace llvm::amdgpu_asan {

namespace {

/// Accesses with one filter, at fixed distances from one position.
struct Group {
  const Filter *Bounds;
  Value *Position;
  Span Bytes; ///< Empty if its one access has no small, fixed size.
};

/// Groups that share a branch. Their accesses are sure to follow it.
struct Checkpoint {
  struct Member {
    Access Judged;
    size_t GroupIndex;
    int64_t Distance;
  };

  Instruction *Before;
  SmallVector<Group, 2> Groups;
  SmallVector<Member, 2> Members;
  bool IsFiltered = true;
  Value *Mask = nullptr;
};

class Checker {
public:
  Checker(Function &F, FunctionAnalysisManager &Analyses, Runtime &RT,
          Instruction *Start, Value *Frames)
      : F(F), RT(RT), Frames(Frames), Finder(RT, Start, Frames),
        SE(Analyses.getResult<ScalarEvolutionAnalysis>(F)),
        DT(Analyses.getResult<DominatorTreeAnalysis>(F)),
        LI(Analyses.getResult<LoopAnalysis>(F)),
        LVI(Analyses.getResult<LazyValueAnalysis>(F)) {}

  void run();

private:
  void place(const Access &A);
  bool needsJudge(const Filter &Bounds) const;
  bool isProvenSafe(const Group &G, Instruction *At);
  bool joinGroup(const Group &G, const Access &A);
  bool isCheckedBefore(const Group &G, Instruction *At);
  bool joinCheckpoint(const Group &G, const Access &A);
  void emitMask(Checkpoint &Point, Hoister &Loops);
  void emitBranch(const Checkpoint &Point);

  Function &F;
  Runtime &RT;
  Value *Frames;
  FilterFinder Finder;
  ScalarEvolution &SE;
  DominatorTree &DT;
  LoopInfo &LI;
  LazyValueInfo &LVI;
  std::vector<Checkpoint> Points;
  size_t FirstOpen =
      0; ///< Later accesses may join the points from this one on.
  DenseMap<std::pair<const Filter *, const SCEV *>,
           SmallVector<std::pair<Instruction *, int64_t>, 1>>
      Checked;
};

} // namespace

static constexpr int64_t LongestSpan = __asan::kLongestSpan;

/// Whether an access behind \p I must not be judged in front of it: it may not
/// be reached, or another work-item may first change what is valid.
static bool separatesChecks(const Instruction &I) {
  if (const auto *Call = dyn_cast<CallBase>(&I))
    if (Call->mayHaveSideEffects() && !isa<MemIntrinsic>(Call) &&
        !isAssumeLikeIntrinsic(Call))
      return true;
  return I.isAtomic() || I.isVolatile() ||
         !isGuaranteedToTransferExecutionToSuccessor(&I);
}

/// A filter is read once, and would miss what the kernel poisons afterwards.
bool Checker::needsJudge(const Filter &Bounds) const {
  const bool HasGlobal =
      any_of(Bounds.Variables, [](const Variable &V) { return !V.isLocal(); });
  return (HasGlobal && RT.poisonsByHand()) ||
         (!Bounds.usesOffsets() && RT.changesShadow(F));
}

bool Checker::isProvenSafe(const Group &G, Instruction *At) {
  const auto *Size = dyn_cast<ConstantInt>(G.Bounds->End);
  if (!G.Bounds->usesOffsets() || !Size || !G.Bytes.High ||
      Size->getValue().ult(G.Bytes.High))
    return false;
  const ConstantRange Range =
      SE.getUnsignedRange(SE.getSCEV(G.Position))
          .intersectWith(LVI.getConstantRange(G.Position, At,
                                              /*UndefAllowed=*/false),
                         ConstantRange::Unsigned);
  return Range.getUnsignedMax().ule(Size->getZExtValue() - G.Bytes.High);
}

bool Checker::joinGroup(const Group &G, const Access &A) {
  for (Checkpoint &Point : drop_begin(Points, FirstOpen))
    for (auto [Index, Other] : enumerate(Point.Groups)) {
      if (Other.Bounds != G.Bounds || !Other.Bytes.High ||
          Other.Position->getType() != G.Position->getType())
        continue;
      const auto *Gap = dyn_cast<SCEVConstant>(
          SE.getMinusSCEV(SE.getSCEV(G.Position), SE.getSCEV(Other.Position)));
      if (!Gap || Gap->getAPInt().abs().ugt(LongestSpan / 2))
        continue;
      const int64_t Distance = Gap->getAPInt().getSExtValue();
      Other.Bytes = {std::min(Other.Bytes.Low, Distance),
                     std::max(Other.Bytes.High, Distance + G.Bytes.High)};
      Point.Members.push_back({A, Index, Distance});
      return true;
    }
  return false;
}

/// Also notes that it is checked from now on.
bool Checker::isCheckedBefore(const Group &G, Instruction *At) {
  auto &Earlier = Checked[{G.Bounds, SE.getSCEV(G.Position)}];
  const bool IsCovered = any_of(Earlier, [&](const auto &Other) {
    return Other.second >= G.Bytes.High && DT.dominates(Other.first, At);
  });
  if (!IsCovered)
    Earlier.emplace_back(At, G.Bytes.High);
  return IsCovered;
}

/// Lists the arithmetic that must move for \p V to be there at \p Before,
/// operands first.
static bool planMove(Value *V, Instruction *Before,
                     SmallSetVector<Instruction *, 8> &Moves) {
  auto *I = dyn_cast_or_null<Instruction>(V);
  if (!I || I->getParent() != Before->getParent() || I->comesBefore(Before) ||
      Moves.contains(I))
    return true;
  if (I->mayReadOrWriteMemory() || !isSafeToSpeculativelyExecute(I) ||
      !all_of(I->operands(),
              [&](Value *Op) { return planMove(Op, Before, Moves); }))
    return false;
  Moves.insert(I);
  return true;
}

bool Checker::joinCheckpoint(const Group &G, const Access &A) {
  for (Checkpoint &Point : drop_begin(Points, FirstOpen)) {
    SmallSetVector<Instruction *, 8> Moves;
    if (!all_of(ArrayRef<Value *>{G.Position, A.Size, G.Bounds->Root,
                                  G.Bounds->Begin, G.Bounds->End},
                [&](Value *V) { return planMove(V, Point.Before, Moves); }))
      continue;
    for (Instruction *I : Moves)
      I->moveBefore(*Point.Before->getParent(), Point.Before->getIterator());
    Point.Members.push_back({A, Point.Groups.size(), 0});
    Point.Groups.push_back(G);
    return true;
  }
  return false;
}

void Checker::place(const Access &A) {
  const Filter *Bounds = Finder.filterOf(A.Pointer);
  if (!Bounds)
    return;
  Group G{Bounds, FilterFinder::emitPosition(*Bounds, A), {0, 0}};
  if (const auto *Size = dyn_cast<ConstantInt>(A.Size))
    if (Size->getValue().ule(LongestSpan / 2))
      G.Bytes.High = Size->getSExtValue();

  const bool IsFiltered = !needsJudge(*Bounds);
  if (IsFiltered && G.Bytes.High &&
      (isProvenSafe(G, A.Inst) || isCheckedBefore(G, A.Inst) ||
       joinGroup(G, A)))
    return;
  if (IsFiltered && joinCheckpoint(G, A))
    return;
  Points.push_back({A.Inst, {G}, {{A, 0, 0}}, IsFiltered});
  // Trying every earlier point of a long block would take quadratic time.
  constexpr size_t MostOpen = 8;
  if (!IsFiltered)
    FirstOpen = Points.size();
  else if (Points.size() - FirstOpen > MostOpen)
    ++FirstOpen;
}

void Checker::emitMask(Checkpoint &Point, Hoister &Loops) {
  IRBuilder<> B(Point.Before);
  Point.Mask = B.getInt64(0);
  for (const Checkpoint::Member &M : Point.Members)
    if (const Group &G = Point.Groups[M.GroupIndex]; !G.Bytes.High)
      Point.Mask = B.CreateOr(G.Bounds->emitStop(B, G.Position, M.Judged.Size),
                              Point.Mask);
  Value *Hoisted = B.getInt64(0);
  for (const Group &G : Point.Groups) {
    if (!G.Bytes.High)
      continue;
    if (Value *Mask = Loops.hoist(*G.Bounds, SE.getSCEV(G.Position), G.Bytes,
                                  Point.Before->getParent())) {
      // All hoisted masks are there before the innermost loop.
      IRBuilder<> Outside(LI.getLoopFor(Point.Before->getParent())
                              ->getLoopPreheader()
                              ->getTerminator());
      Hoisted = Outside.CreateOr(Mask, Hoisted);
    } else {
      Point.Mask =
          B.CreateOr(G.Bounds->emitStop(B, G.Position, G.Bytes), Point.Mask);
    }
  }
  Point.Mask =
      Point.Mask == B.getInt64(0) ? Hoisted : B.CreateOr(Point.Mask, Hoisted);
}

/// The whole wave branches, which spares saving and restoring its lane mask.
void Checker::emitBranch(const Checkpoint &Point) {
  IRBuilder<> B(Point.Before);
  if (Point.IsFiltered) {
    constexpr uint32_t Rarely = 1, Mostly = 1 << 20;
    B.SetInsertPoint(SplitBlockAndInsertIfThen(
        B.CreateIsNotNull(Point.Mask), Point.Before->getIterator(),
        /*Unreachable=*/false,
        MDBuilder(F.getContext()).createBranchWeights(Rarely, Mostly)));
  }
  for (const Checkpoint::Member &M : Point.Members) {
    const Group &G = Point.Groups[M.GroupIndex];
    Value *Position = B.CreateAdd(
        G.Position, ConstantInt::getSigned(G.Position->getType(), M.Distance));
    RT.emitJudgement(B, M.Judged, Frames,
                     G.Bounds->emitEvidence(B, Position, M.Judged.Size));
  }
}

// The analyses hold until the first block is split, so that comes last.
void Checker::run() {
  for (BasicBlock *Block : ReversePostOrderTraversal<Function *>(&F)) {
    FirstOpen = Points.size();
    for (Instruction *I :
         SmallVector<Instruction *>(make_pointer_range(*Block))) {
      for (const Access &A : accessesOf(*I))
        place(A);
      if (separatesChecks(*I))
        FirstOpen = Points.size();
    }
  }
  Hoister Loops(SE, DT, LI);
  for (Checkpoint &Point : Points)
    if (Point.IsFiltered)
      emitMask(Point, Loops);
  for (const Checkpoint &Point : Points)
    emitBranch(Point);
}

void checkAccesses(Function &F, FunctionAnalysisManager &Analyses, Runtime &RT,
                   Instruction *Start, Value *Frames) {
  Checker(F, Analyses, RT, Start, Frames).run();
}

} // namespace llvm::amdgpu_asan
