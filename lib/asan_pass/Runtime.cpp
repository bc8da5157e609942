//===-- Runtime.cpp -------------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Emits calls into the device runtime in lib/asan_device, and links that
// runtime into the module.
//
//===----------------------------------------------------------------------===//

#include "Runtime.h"

#include "asan_device/asan_bounds_layout.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/ModRef.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Transforms/Utils/Cloning.h"

#include <dlfcn.h>

namespace llvm::amdgpu_asan {

Runtime::Runtime(Module &M) : M(M) {
  SmallVector<const Function *> Work;
  const auto Add = [&](const Function *F) {
    if (F && ShadowChangers.insert(F).second)
      Work.push_back(F);
  };
  Add(M.getFunction("__asan_poison_memory_region"));
  Add(M.getFunction("__asan_unpoison_memory_region"));
  PoisonsByHand = any_of(Work, [](auto *F) { return !F->use_empty(); });
  Add(M.getFunction("__asan_bounds_malloc"));
  Add(M.getFunction("__asan_bounds_free"));
  while (!Work.empty())
    for (const User *U : Work.pop_back_val()->users())
      if (const auto *Call = dyn_cast<CallBase>(U))
        Add(Call->getFunction());
}

CallInst *Runtime::emitCall(IRBuilderBase &B, StringRef Name, Type *Result,
                            ArrayRef<Value *> Arguments) {
  const auto Types =
      map_to_vector(Arguments, [](Value *V) { return V->getType(); });
  CallInst *Call = B.CreateCall(
      M.getOrInsertFunction(Name, FunctionType::get(Result, Types, false)),
      Arguments);
  Call->setDoesNotThrow();
  DISubprogram *Scope = Call->getFunction()->getSubprogram();
  if (Scope && !Call->getDebugLoc())
    Call->setDebugLoc(DILocation::get(M.getContext(), 0, 0, Scope));
  return Call;
}

Value *Runtime::emitFilter(IRBuilderBase &B, Value *Root, Value *Frames) {
  Type *Ends = FixedVectorType::get(B.getInt64Ty(), 2);
  return Frames
             ? emitCall(B, "__asan_bounds_filter_of_flat", Ends, {Frames, Root})
             : emitCall(B, "__asan_bounds_filter", Ends, {Root});
}

Value *Runtime::emitFilterOfPiece(IRBuilderBase &B, Value *Root, Value *Begin,
                                  Value *Last) {
  return emitCall(B, "__asan_bounds_filter_of_piece",
                  FixedVectorType::get(B.getInt64Ty(), 2), {Root, Begin, Last});
}

Value *Runtime::emitGlobalsHavePoison(IRBuilderBase &B) {
  return B.CreateIsNotNull(
      emitCall(B, "__asan_bounds_globals_have_poison", B.getInt32Ty(), {}));
}

/// The copies that unrolling makes of an access share a site, so they are
/// reported once.
Constant *Runtime::siteFor(const Instruction &At, unsigned Kind) {
  const DILocation *Where = At.getDebugLoc();
  const bool IsKnown = Where && Where->getLine();
  Constant *&Site = Sites[{IsKnown ? Where : nullptr, Kind}];
  if (!Site || !IsKnown) {
    Type *Int32 = Type::getInt32Ty(M.getContext());
    Site = ConstantExpr::getPtrToInt(
        new GlobalVariable(M, Int32, /*isConstant=*/true,
                           GlobalValue::PrivateLinkage,
                           ConstantInt::get(Int32, Kind), "__asan_site",
                           nullptr, GlobalValue::NotThreadLocal, ConstantSpace),
        Type::getInt64Ty(M.getContext()));
  }
  return Site;
}

void Runtime::keepInPlace(CallInst &Call) {
  Call.addFnAttr(Attribute::NoMerge);
  Call.setTailCallKind(CallInst::TCK_NoTail);
  Call.setConvergent();
}

void Runtime::markAsReporting(CallInst &Call) {
  keepInPlace(Call);
  // The callee writes only the mailbox. Saying so lets the program's uniform
  // loads stay scalar.
  Call.setMemoryEffects(MemoryEffects::readOnly() |
                        MemoryEffects::inaccessibleMemOnly());
}

void Runtime::emitJudgement(IRBuilderBase &B, const Access &Judged,
                            Value *Frames, const Evidence &Facts,
                            int32_t Distance) {
  B.SetCurrentDebugLocation(Judged.Inst->getDebugLoc());
  Value *Site = siteFor(*Judged.Inst, Judged.IsWrite ? __asan::kKernelWrite
                                                     : __asan::kKernelRead);
  markAsReporting(
      *emitCall(B, "__asan_bounds_judge", B.getVoidTy(),
                {Site, Frames, Facts.Root, Facts.Address, Facts.Size,
                 Facts.Description, Facts.RootSize, B.getInt32(Distance)}));
}

void Runtime::emitStackCheck(IRBuilderBase &B, Value *Frames) {
  if (DISubprogram *Scope = B.GetInsertBlock()->getParent()->getSubprogram())
    B.SetCurrentDebugLocation(
        DILocation::get(M.getContext(), Scope->getLine(), 0, Scope));
  Value *Site = siteFor(*B.GetInsertPoint(), __asan::kKernelCall);
  markAsReporting(
      *emitCall(B, "__asan_bounds_check_stack", B.getVoidTy(), {Site, Frames}));
}

bool Runtime::isUsed() const {
  return any_of(M, [](const Function &F) {
    return F.isDeclaration() && F.getName().starts_with("__asan_") &&
           !F.use_empty();
  });
}

/// The bitcode lies beside the plugin.
static std::unique_ptr<Module> loadRuntime(LLVMContext &Context) {
  static const char Anchor = 0;
  Dl_info Plugin;
  SmallString<128> Path(dladdr(&Anchor, &Plugin) ? Plugin.dli_fname : "");
  sys::path::remove_filename(Path);
  sys::path::append(Path, "bounds.bc");
  SMDiagnostic Problem;
  std::unique_ptr<Module> Loaded = parseIRFile(Path, Problem, Context);
  if (!Loaded)
    Context.emitError("amdgpu-asan cannot read its device runtime " + Path +
                      ": " + Problem.getMessage());
  return Loaded;
}

static void inlineEverywhere(Function &F) {
  for (User *U : make_early_inc_range(F.users())) {
    InlineFunctionInfo Info;
    InlineFunction(*cast<CallBase>(U), Info);
  }
  F.eraseFromParent();
}

void Runtime::link() {
  std::unique_ptr<Module> Library = loadRuntime(M.getContext());
  if (!Library)
    return;
  Library->setTargetTriple(M.getTargetTriple());
  Library->setDataLayout(M.getDataLayout());
  if (NamedMDNode *Flags = Library->getModuleFlagsMetadata())
    Flags->eraseFromParent();
  Library->getNamedGlobal(ASAN_BOUNDS_CONTROL_NAME)
      ->setExternallyInitialized(true);

  SmallVector<std::string> Names;
  for (Function &F : *Library) {
    const Function *Own = M.getFunction(F.getName());
    if (!F.isDeclaration() && (!Own || Own->isDeclaration()))
      Names.push_back(F.getName().str());
    // The runtime was built for no particular GPU, so this attribute may not
    // fit the module's.
    F.removeFnAttr("amdgpu-waves-per-eu");
  }
  if (Linker::linkModules(M, std::move(Library), Linker::LinkOnlyNeeded))
    return;

  // The runtime's functions become internal, since clang's own checks have
  // functions of the same names that use another shadow.
  for (const std::string &Name : Names) {
    Function *F = M.getFunction(Name);
    if (!F || F->isDeclaration())
      continue;
    F->setLinkage(GlobalValue::InternalLinkage);
    if (F->hasFnAttribute(Attribute::AlwaysInline))
      inlineEverywhere(*F);
  }
}

} // namespace llvm::amdgpu_asan
