//===-- Plugin.cpp --------------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The plugin's entry point, which adds our passes to clang's pipeline: one
// before the optimizer, and BoundsPass after it. For tests, opt can run
// BoundsPass under the name amdgpu-asan-bounds.
//
//===----------------------------------------------------------------------===//

#include "BoundsPass.h"
#include "LoadUses.h"
#include "ProvenOverflows.h"
#include "Selection.h"
#include "Variables.h"

#include "llvm/Analysis/LazyCallGraph.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/TargetParser/Triple.h"
#if __has_include("llvm/Plugins/PassPlugin.h")
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

namespace llvm::amdgpu_asan {

namespace {

/// Runs its passes on code for AMD GPUs only. The host's compiler may be given
/// the plugin too.
struct OnGpuPass : PassInfoMixin<OnGpuPass> {
  explicit OnGpuPass(ModulePassManager Passes) : Passes(std::move(Passes)) {}
  static bool isRequired() { return true; }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses) {
    return Triple(M.getTargetTriple()).isAMDGCN() ? Passes.run(M, Analyses)
                                                  : PreservedAnalyses::all();
  }

  ModulePassManager Passes;
};

struct PreparationPass : PassInfoMixin<PreparationPass> {
  static bool isRequired() { return true; }

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    markUncheckedCode(M);
    preventSpeculation(M);
    for (Function &F : make_filter_range(M, isChecked)) {
      if (hasMode(F, Mode::Uninit))
        markSourceLoads(F);
      markProvenOverflows(F);
    }
    return PreservedAnalyses::none();
  }
};

/// Works around a bug of LLVM 19. A function finds its kernel's dynamic shared
/// memory by the kernel's id, but the id is not passed if LLVM has inferred
/// that it is not needed. The register then holds whatever the kernel left in
/// it, and our checks change that value.
struct KernelIdPass : PassInfoMixin<KernelIdPass> {
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) {
    if (none_of(M.globals(), [](GlobalVariable &Global) {
          const std::optional<Variable> Var = Variable::at(&Global);
          return Var && !Var->hasFixedSize();
        }))
      return PreservedAnalyses::all();
    for (Function &F : M)
      F.removeFnAttr("amdgpu-no-lds-kernel-id");
    return PreservedAnalyses::none();
  }
};

} // namespace

static Function *checkedGpuFunctionIn(const Any &Unit) {
  const auto *const *F = any_cast<const Function *>(&Unit);
  return F && isChecked(**F) &&
                 Triple((*F)->getParent()->getTargetTriple()).isAMDGCN()
             ? const_cast<Function *>(*F)
             : nullptr;
}

static bool hasExemptGpuFunction(const Any &Unit) {
  const auto *const *Cycle = any_cast<const LazyCallGraph::SCC *>(&Unit);
  return Cycle && any_of(**Cycle, [](const LazyCallGraph::Node &Node) {
           const Function &F = Node.getFunction();
           return !F.hasFnAttribute(Attribute::SanitizeAddress) &&
                  Triple(F.getParent()->getTargetTriple()).isAMDGCN();
         });
}

/// Keeps argument promotion from moving the loads of a no_sanitize function
/// into its checked callers.
static void guardExemptions(PassBuilder &Builder) {
  if (auto *Hooks = Builder.getPassInstrumentationCallbacks())
    Hooks->registerShouldRunOptionalPassCallback(
        [](StringRef Pass, const Any &Unit) {
          return Pass != "ArgumentPromotionPass" || !hasExemptGpuFunction(Unit);
        });
}

static constexpr StringLiteral FoldingPasses[] = {
    "EarlyCSEPass", "GVNPass", "InstCombinePass", "SROAPass"};

/// Keeps the optimizer from removing bad accesses to variables before they are
/// checked. It uses instrumentation callbacks, since the pipeline has no
/// extension points in the right places.
static void guardVariables(PassBuilder &Builder) {
  PassInstrumentationCallbacks *Hooks =
      Builder.getPassInstrumentationCallbacks();
  if (!Hooks)
    return;
  // Turning an array into a vector would leave no access to check. The back end
  // runs that pass again later.
  Hooks->registerShouldRunOptionalPassCallback(
      [](StringRef Pass, const Any &Unit) {
        return !Pass.contains("PromoteAllocaToVector") ||
               !checkedGpuFunctionIn(Unit);
      });
  // Inlining and unrolling turn some overflows into provable ones, which later
  // passes delete. So mark those overflows before each such pass.
  Builder.registerAnalysisRegistrationCallback(
      [Hooks](FunctionAnalysisManager &Analyses) {
        Hooks->registerBeforeNonSkippedPassCallback(
            [&Analyses](StringRef Pass, const Any &Unit) {
              const bool IsBeforeLoops = Pass == "LoopSimplifyPass";
              if (!IsBeforeLoops && !is_contained(FoldingPasses, Pass))
                return;
              Function *F = checkedGpuFunctionIn(Unit);
              if (F && (IsBeforeLoops ? markOverflowsOfConstants(*F, Analyses)
                                      : markProvenOverflows(*F)))
                Analyses.invalidate(*F, PreservedAnalyses::none());
            });
      });
}

static ModulePassManager latePasses(PassBuilder &Builder, bool Optimizes) {
  ModulePassManager Passes;
  const auto AddIfOptimizing = [&](StringRef Pipeline) {
    if (Optimizes)
      cantFail(Builder.parsePassPipeline(Passes, Pipeline));
  };
  AddIfOptimizing("function(loop-simplify)");
  Passes.addPass(BoundsPass());
  AddIfOptimizing(
      "function(early-cse,instcombine<no-verify-fixpoint>,simplifycfg,adce)");
  // The attributor infers again which of a dispatch's registers each kernel
  // needs. Only a compiler for the GPU has that pass, so an error is ignored.
  if (Optimizes)
    consumeError(Builder.parsePassPipeline(Passes, "amdgpu-attributor"));
  Passes.addPass(KernelIdPass());
  return Passes;
}

static void registerPasses(PassBuilder &Builder) {
  guardVariables(Builder);
  guardExemptions(Builder);
  Builder.registerPipelineStartEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel) {
        ModulePassManager Early;
        Early.addPass(PreparationPass());
        Passes.addPass(OnGpuPass(std::move(Early)));
      });
  // LLVM 20 added a third parameter.
  Builder.registerOptimizerLastEPCallback(
      [&Builder](ModulePassManager &Passes, OptimizationLevel Level, auto...) {
        Passes.addPass(
            OnGpuPass(latePasses(Builder, Level != OptimizationLevel::O0)));
      });
  Builder.registerPipelineParsingCallback(
      [](StringRef Name, ModulePassManager &Passes, auto) {
        if (Name != "amdgpu-asan-bounds")
          return false;
        Passes.addPass(BoundsPass());
        return true;
      });
}

} // namespace llvm::amdgpu_asan

extern "C" LLVM_ATTRIBUTE_VISIBILITY_DEFAULT llvm::PassPluginLibraryInfo
llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "amdgpu-asan", "1",
          llvm::amdgpu_asan::registerPasses};
}
