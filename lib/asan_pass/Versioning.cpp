//===-- Versioning.cpp ----------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Gives loops a second copy with fewer checks, which a wave takes if a test
// before the loop shows that the omitted checks cannot fail.
//
//===----------------------------------------------------------------------===//

#include "Versioning.h"

#include "Hoisting.h"
#include "Probes.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

namespace llvm::amdgpu_asan {

namespace {

/// Accesses of one innermost loop that share a probe.
struct Candidate {
  Probe Shared;
  const Loop *Inner;
  SmallVector<Instruction *, 2> Accesses;
};

struct Version {
  Loop *Copied;
  Value *Stopped;
  /// Like Stopped, but with the filters of pool pieces. It is only evaluated if
  /// Stopped is true for some lane.
  Value *StoppedInPieces;
  /// The instructions that compute StoppedInPieces, in reverse order.
  SmallVector<Instruction *> SecondLook;
  SmallVector<Instruction *> Covered;
};

class Planner {
public:
  Planner(Function &F, FunctionAnalysisManager &Analyses, FilterFinder &Finder)
      : SE(Analyses.getResult<ScalarEvolutionAnalysis>(F)),
        LVI(Analyses.getResult<LazyValueAnalysis>(F)),
        LI(Analyses.getResult<LoopAnalysis>(F)),
        Loops(SE, Analyses.getResult<DominatorTreeAnalysis>(F)),
        Finder(Finder) {}

  SmallVector<Version> plan();

private:
  void addCandidates(const Loop &L);
  std::optional<Reach> reachOf(const Candidate &C, const Loop &Outer);
  void choose(Loop &L);

  ScalarEvolution &SE;
  LazyValueInfo &LVI;
  LoopInfo &LI;
  Hoister Loops;
  FilterFinder &Finder;
  SmallVector<Candidate> Candidates;
  SmallVector<Version> Versions;
};

} // namespace

static bool isWorthCopying(const Loop &L) {
  constexpr size_t MostInstructions = 2000;
  size_t Size = 0;
  for (const BasicBlock *Block : L.blocks())
    Size += Block->sizeWithoutDebug();
  return Size <= MostInstructions && L.isLoopSimplifyForm() &&
         L.isSafeToClone();
}

void Planner::addCandidates(const Loop &L) {
  for (BasicBlock *Block : L.blocks()) {
    const Loop *Inner = LI.getLoopFor(Block);
    for (Instruction *I :
         SmallVector<Instruction *>(make_pointer_range(*Block))) {
      const auto Accesses = accessesOf(*I);
      const std::optional<Probe> P =
          Accesses.size() == 1 ? Probe::of(Accesses[0], Finder, SE, LVI)
                               : std::nullopt;
      if (!P || !P->hasFixedSize() || P->Bounds->MayGetPoison)
        continue;
      auto *Known = find_if(Candidates, [&](Candidate &C) {
        return C.Inner == Inner && C.Shared.absorb(*P, SE);
      });
      if (Known == Candidates.end())
        Known = &Candidates.emplace_back(Candidate{*P, Inner, {}});
      Known->Accesses.push_back(I);
    }
  }
}

std::optional<Reach> Planner::reachOf(const Candidate &C, const Loop &Outer) {
  if (!Outer.contains(C.Inner) || !Outer.getLoopPreheader())
    return std::nullopt;
  return Loops.reachOf(*C.Shared.Bounds, SE.getSCEV(C.Shared.Position),
                       *C.Inner, Outer);
}

/// Chooses the loops to copy, which are never nested. An outer loop is chosen
/// unless that would keep a check that a copy of an inner loop could drop.
void Planner::choose(Loop &L) {
  const bool HurtsInner = any_of(Candidates, [&](const Candidate &C) {
    return C.Inner != &L && L.contains(C.Inner) && reachOf(C, *C.Inner) &&
           !reachOf(C, L);
  });
  if (HurtsInner || !isWorthCopying(L)) {
    for (Loop *Inner : L)
      choose(*Inner);
    return;
  }
  IRBuilder<> B(L.getLoopPreheader()->getTerminator());
  SmallVector<std::pair<const Candidate *, Reach>> Hoisted;
  Version Made{&L, nullptr, nullptr, {}, {}};
  for (const Candidate &C : Candidates)
    if (const std::optional<Reach> R = reachOf(C, L)) {
      Hoisted.emplace_back(&C, *R);
      append_range(Made.Covered, C.Accesses);
    }
  const auto EmitStop = [&](function_ref<Filter(const Filter &)> FilterFor) {
    Value *Stopped = B.getFalse();
    for (const auto &[C, R] : Hoisted)
      Stopped = B.CreateOr(
          Loops.emitStop(B, FilterFor(*C->Shared.Bounds), R, C->Shared.Bytes),
          Stopped);
    return Stopped;
  };
  Made.Stopped = EmitStop([](const Filter &Bounds) { return Bounds; });
  Instruction *Before = B.GetInsertPoint()->getPrevNode();
  DenseMap<const Filter *, Filter> OfPieces;
  Made.StoppedInPieces = EmitStop([&](const Filter &Bounds) {
    const auto [Entry, IsNew] = OfPieces.try_emplace(&Bounds);
    if (IsNew)
      Entry->second = Finder.emitFilterOfPiece(B, Bounds);
    return Entry->second;
  });
  for (Instruction *I = B.GetInsertPoint()->getPrevNode(); I != Before;
       I = I->getPrevNode())
    Made.SecondLook.push_back(I);
  if (!Made.Covered.empty())
    Versions.push_back(std::move(Made));
}

SmallVector<Version> Planner::plan() {
  for (Loop *L : LI) {
    Candidates.clear();
    addCandidates(*L);
    choose(*L);
  }
  return std::move(Versions);
}

/// A whole wave takes the same copy, and a barrier counts waves whichever copy
/// they are in. So loops with operations across lanes or waves may be copied
/// too.
static void makeCopy(const Version &V, DominatorTree &DT, LoopInfo &LI) {
  Loop &L = *V.Copied;
  formLCSSARecursively(L, DT, &LI, nullptr);
  BasicBlock *Choice = L.getLoopPreheader();
  BasicBlock *Entry =
      SplitBlock(Choice, Choice->getTerminator()->getIterator(), &DT, &LI);
  ValueToValueMapTy CopyOf;
  SmallVector<BasicBlock *> Blocks;
  cloneLoopWithPreheader(Entry, Choice, &L, CopyOf, ".checked", &LI, &DT,
                         Blocks);
  remapInstructionsInBlocks(Blocks, CopyOf);

  SmallVector<BasicBlock *> Exits;
  L.getUniqueExitBlocks(Exits);
  for (BasicBlock *Exit : Exits)
    for (PHINode &Phi : Exit->phis())
      for (const unsigned Index : seq(0U, Phi.getNumIncomingValues())) {
        if (!L.contains(Phi.getIncomingBlock(Index)))
          continue;
        Value *Incoming = Phi.getIncomingValue(Index);
        Value *Copy = CopyOf.lookup(Incoming);
        Phi.addIncoming(Copy ? Copy : Incoming,
                        cast<BasicBlock>(CopyOf[Phi.getIncomingBlock(Index)]));
      }

  Choice->getTerminator()->eraseFromParent();
  IRBuilder<> B(Choice);
  BasicBlock *Checked = Blocks.front();
  if (any_of(V.SecondLook, [](Instruction *I) {
        return isa<CallInst>(I) && !isa<IntrinsicInst>(I);
      })) {
    Checked =
        BasicBlock::Create(B.getContext(), "", Choice->getParent(), Checked);
    if (Loop *Outer = L.getParentLoop())
      Outer->addBasicBlockToLoop(Checked, LI);
    for (Instruction *I : V.SecondLook)
      I->moveBefore(*Checked, Checked->begin());
    IRBuilder<> Second(Checked);
    Second.CreateCondBr(emitAnyLane(Second, V.StoppedInPieces), Blocks.front(),
                        Entry);
  }
  B.CreateCondBr(emitAnyLane(B, V.Stopped), Checked, Entry);
  DT.recalculate(*Choice->getParent());
  for (Instruction *I : V.Covered)
    leaveUnchecked(*I);
}

void versionLoops(Function &F, FunctionAnalysisManager &Analyses,
                  FilterFinder &Finder) {
  const SmallVector<Version> Versions = Planner(F, Analyses, Finder).plan();
  if (Versions.empty())
    return;
  for (const Version &V : Versions)
    makeCopy(V, Analyses.getResult<DominatorTreeAnalysis>(F),
             Analyses.getResult<LoopAnalysis>(F));
  Analyses.invalidate(F, PreservedAnalyses::none());
}

} // namespace llvm::amdgpu_asan
