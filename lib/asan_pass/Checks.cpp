//===-- Checks.cpp --------------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Inserts the bounds checks of one function. It groups the accesses into
// checkpoints, and gives each checkpoint one branch to the runtime's slow path.
//
//===----------------------------------------------------------------------===//

#include "Checks.h"

#include "Probes.h"
#include "Redundancy.h"
#include "Versioning.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

namespace llvm::amdgpu_asan {

namespace {

/// A group of probes that share one branch. Once the branch is reached, all of
/// their accesses are sure to run.
struct Checkpoint {
  struct Member {
    Access Judged;
    size_t ProbeIndex;
    int64_t Distance; ///< The access's offset from the probe's position.
  };

  Instruction *Before;
  SmallVector<Probe, 2> Probes;
  SmallVector<Member, 2> Members;
};

/// Sorts a function's accesses into checkpoints.
class Placer {
public:
  Placer(Function &F, FunctionAnalysisManager &Analyses, FilterFinder &Finder)
      : F(F), Finder(Finder),
        SE(Analyses.getResult<ScalarEvolutionAnalysis>(F)),
        LVI(Analyses.getResult<LazyValueAnalysis>(F)) {}

  std::vector<Checkpoint> run();

private:
  void place(const Access &A);
  bool joinProbe(const Probe &P, const Access &A);
  bool joinCheckpoint(const Probe &P, const Access &A);

  Function &F;
  FilterFinder &Finder;
  ScalarEvolution &SE;
  LazyValueInfo &LVI;
  std::vector<Checkpoint> Points;
  size_t FirstOpen = 0; ///< Later accesses may join Points from this index on.
};

} // namespace

/// Whether the check of a later access must not move above \p I, because the
/// access may not be reached, or another work-item may first change which
/// memory is valid.
static bool separatesChecks(const Instruction &I) {
  if (const auto *Call = dyn_cast<CallBase>(&I))
    if (Call->mayHaveSideEffects() && !isa<MemIntrinsic>(Call) &&
        !isAssumeLikeIntrinsic(Call))
      return true;
  return I.isAtomic() || I.isVolatile() ||
         !isGuaranteedToTransferExecutionToSuccessor(&I);
}

bool Placer::joinProbe(const Probe &P, const Access &A) {
  for (Checkpoint &Point : drop_begin(Points, FirstOpen))
    for (auto [Index, Other] : enumerate(Point.Probes))
      if (const std::optional<int64_t> Distance = Other.absorb(P, SE)) {
        Point.Members.push_back({A, Index, *Distance});
        return true;
      }
  return false;
}

/// Adds to \p Moves the instructions that must move up for \p V to be available
/// at \p Before, operands first. Returns false if one of them cannot move.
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

bool Placer::joinCheckpoint(const Probe &P, const Access &A) {
  for (Checkpoint &Point : drop_begin(Points, FirstOpen)) {
    // Each probe's position occupies registers from the checkpoint to its
    // access, so their number is limited.
    constexpr size_t MostProbes = 8;
    SmallSetVector<Instruction *, 8> Moves;
    if (Point.Probes.size() == MostProbes ||
        !all_of(ArrayRef<Value *>{P.Position, A.Size, P.Bounds->Root,
                                  P.Bounds->Begin, P.Bounds->End},
                [&](Value *V) { return planMove(V, Point.Before, Moves); }))
      continue;
    for (Instruction *I : Moves)
      I->moveBefore(*Point.Before->getParent(), Point.Before->getIterator());
    Point.Members.push_back({A, Point.Probes.size(), 0});
    Point.Probes.push_back(P);
    return true;
  }
  return false;
}

void Placer::place(const Access &A) {
  const std::optional<Probe> P = Probe::of(A, Finder, SE, LVI);
  if (!P ||
      (!P->Bounds->MayGetPoison && (joinProbe(*P, A) || joinCheckpoint(*P, A))))
    return;
  Points.push_back({A.Inst, {*P}, {{A, 0, 0}}});
  // Trying every earlier point of a long block would take quadratic time.
  constexpr size_t MostOpen = 8;
  if (P->Bounds->MayGetPoison)
    FirstOpen = Points.size();
  else if (Points.size() - FirstOpen > MostOpen)
    ++FirstOpen;
}

std::vector<Checkpoint> Placer::run() {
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
  return std::move(Points);
}

/// Moves \p B into a new, rarely taken branch. The whole wave takes the branch
/// if any lane fails a filter, which avoids saving and restoring the mask of
/// active lanes.
static void enterIfStopped(IRBuilder<> &B, const Checkpoint &Point,
                           function_ref<Filter(const Filter &)> FilterFor) {
  Value *Stopped = B.getFalse();
  for (const Probe &P : Point.Probes)
    if (P.hasFixedSize())
      Stopped = B.CreateOr(
          FilterFor(*P.Bounds).emitStop(B, P.Position, P.Bytes), Stopped);
  for (const Checkpoint::Member &M : Point.Members)
    if (const Probe &P = Point.Probes[M.ProbeIndex]; !P.hasFixedSize())
      Stopped = B.CreateOr(
          FilterFor(*P.Bounds).emitStop(B, P.Position, M.Judged.Size), Stopped);
  constexpr uint32_t Rarely = 1, Mostly = 1 << 20;
  B.SetInsertPoint(SplitBlockAndInsertIfThen(
      emitAnyLane(B, Stopped), B.GetInsertPoint(), /*Unreachable=*/false,
      MDBuilder(B.getContext()).createBranchWeights(Rarely, Mostly)));
}

static void emit(const Checkpoint &Point, FilterFinder &Finder, Runtime &RT,
                 Value *Frames) {
  IRBuilder<> B(Point.Before);
  if (!Point.Probes[0].Bounds->MayGetPoison) {
    enterIfStopped(B, Point, [](const Filter &Bounds) { return Bounds; });
    if (any_of(Point.Probes, [](const Probe &P) { return P.Bounds->IsGuess; }))
      enterIfStopped(B, Point, [&](const Filter &Bounds) {
        return Bounds.IsGuess ? Finder.emitExactFilter(B, Bounds) : Bounds;
      });
  }
  for (const Checkpoint::Member &M : Point.Members) {
    const Probe &P = Point.Probes[M.ProbeIndex];
    RT.emitJudgement(B, M.Judged, Frames,
                     P.Bounds->emitEvidence(B, P.Position, M.Judged.Size),
                     M.Distance);
  }
}

void checkAccesses(Function &F, FunctionAnalysisManager &Analyses, Runtime &RT,
                   Instruction *Start, Value *Frames) {
  FilterFinder Finder(RT, Start, Frames, Waits(F, Analyses));
  if (!F.hasOptNone())
    dropRedundantChecks(F, Analyses, Finder);
  if (!F.hasOptNone() && !F.hasOptSize())
    versionLoops(F, Analyses, Finder);
  // Splitting a block invalidates the analyses, so all checkpoints are placed
  // before the first is emitted.
  for (const Checkpoint &Point : Placer(F, Analyses, Finder).run())
    emit(Point, Finder, RT, Frames);
}

} // namespace llvm::amdgpu_asan
