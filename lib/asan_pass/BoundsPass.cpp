//===-- BoundsPass.cpp ----------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The module pass that instruments GPU code, at the end of the optimizer. It
// runs the steps of the bounds checks, and then those of the race and uninit
// checks.
//
//===----------------------------------------------------------------------===//

#include "BoundsPass.h"

#include "Checks.h"
#include "Frames.h"
#include "Globals.h"
#include "KernelMarks.h"
#include "ProvenOverflows.h"
#include "Races.h"
#include "Reach.h"
#include "Selection.h"
#include "Uninit.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

namespace llvm::amdgpu_asan {

static SmallPtrSet<const Function *, 8> recursiveFunctionsOf(Module &M) {
  SmallPtrSet<const Function *, 8> Found;
  CallGraph Graph(M);
  for (auto Cycle = scc_begin(&Graph); !Cycle.isAtEnd(); ++Cycle)
    if (Cycle.hasCycle())
      for (const CallGraphNode *Node : *Cycle)
        Found.insert(Node->getFunction());
  return Found;
}

/// Moves the static allocas to the function's start, and returns the
/// instruction after them. An alloca behind the branch of a check would not be
/// part of the fixed stack frame.
static Instruction *gatherAllocas(Function &F) {
  BasicBlock &Entry = F.getEntryBlock();
  const auto IsFixed = [](const Instruction &I) {
    return isa<AllocaInst>(I) && cast<AllocaInst>(I).isStaticAlloca();
  };
  const auto Start = find_if_not(Entry, IsFixed);
  for (Instruction &I : make_early_inc_range(make_range(Start, Entry.end())))
    if (IsFixed(I))
      I.moveBefore(Entry, Start);
  return &*Start;
}

/// Adds the bounds checks to \p F. Returns the head of its list of frames.
static Value *instrument(Function &F, FunctionAnalysisManager &Analyses,
                         Runtime &RT, bool IsRecursive) {
  // Start is a placeholder. All code for the function's start is inserted in
  // front of it.
  IRBuilder<> B(gatherAllocas(F));
  Instruction *Start =
      B.CreateIntrinsic(B.getVoidTy(), Intrinsic::donothing, {});
  Value *Frames = buildFrame(F, Start);
  B.SetInsertPoint(Start);
  if (IsRecursive)
    RT.emitStackCheck(B, Frames);
  checkAccesses(F, Analyses, RT, Start, Frames);
  lowerProvenOverflows(F, RT, Frames);
  separateListedVariables(F);
  Start->eraseFromParent();
  Analyses.invalidate(F, PreservedAnalyses::none());
  return Frames;
}

/// Drops the attributes that a call into the runtime makes untrue. They were
/// inferred before the function, or one that it calls, had checks.
static void dropInferredAttributes(Function &F) {
  for (const StringRef Input :
       {"dispatch-id", "dispatch-ptr", "flat-scratch-init", "workgroup-id-x",
        "workgroup-id-y", "workgroup-id-z", "workitem-id-x", "workitem-id-y",
        "workitem-id-z", "implicitarg-ptr", "queue-ptr"})
    F.removeFnAttr(("amdgpu-no-" + Input).str());
  AttributeMask Effects;
  for (const auto Kind : {Attribute::Memory, Attribute::WillReturn,
                          Attribute::NoSync, Attribute::Speculatable})
    Effects.addAttribute(Kind);
  F.removeFnAttrs(Effects);
  F.setConvergent();
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallBase>(&I);
        Call && !isa<IntrinsicInst>(Call) && !Call->isInlineAsm())
      Call->removeFnAttrs(Effects);
}

PreservedAnalyses BoundsPass::run(Module &M, ModuleAnalysisManager &Analyses) {
  auto &FunctionAnalyses =
      Analyses.getResult<FunctionAnalysisManagerModuleProxy>(M).getManager();
  FunctionAnalyses.clear();
  findKernelsThatUseOnlyArguments(M);
  addFrameArguments(M);
  for (Function &F : M)
    if (!F.isDeclaration())
      dropInferredAttributes(F);

  Runtime RT(M);
  const auto Recursive = recursiveFunctionsOf(M);
  const bool HasChecks = any_of(M, isChecked);
  selectAccessesForRaces(M);
  selectLoadsForUninit(M);
  DenseMap<const Function *, Value *> Frames;
  for (Function &F : M)
    if (isChecked(F))
      Frames[&F] = instrument(F, FunctionAnalyses, RT, Recursive.contains(&F));
  eraseOverflowMarker(M);
  markKernels(M);
  checkRaces(M, RT, Frames);
  checkUninit(M, FunctionAnalyses, RT, Frames);
  // The runtime's presence tells the host that the module is checked.
  if (padGlobals(M) || HasChecks || RT.isUsed())
    RT.link();
  disarmStockPass(M);
  FunctionAnalyses.clear();
  return PreservedAnalyses::none();
}

} // namespace llvm::amdgpu_asan
