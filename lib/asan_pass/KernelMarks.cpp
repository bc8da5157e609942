//===-- KernelMarks.cpp ---------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Tells the host which kernels are checked, and which functions of other
// translation units they call.
//
// A kernel's mark is metadata of its definition, so it follows the linker's
// choice among the copies of a template. Calls are listed by name, since
// link-time optimization may inline the callee.
//
//===----------------------------------------------------------------------===//

#include "KernelMarks.h"

#include "Accesses.h"
#include "Reach.h"
#include "Selection.h"
#include "asan_device/asan_kernel_marks.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

namespace llvm::amdgpu_asan {

/// Whether another translation unit of the program defines \p F. Functions of
/// the device libraries, OpenMP and our runtime do not count.
static bool isInOtherUnit(const Function &F) {
  static constexpr StringLiteral LibraryFunctions[] = {
      "free", "malloc", "memcpy", "memmove", "memset", "printf", "vprintf"};
  const StringRef Name = F.getName();
  return F.isDeclaration() && !F.isIntrinsic() && !Name.starts_with("__") &&
         !Name.starts_with("omp_") && !Name.starts_with("ompx_") &&
         !is_contained(LibraryFunctions, Name);
}

static uint64_t hashOf(const Function &F) {
  return __asan::HashSymbol(F.getName().data(), F.getName().size());
}

/// The functions that call \p Callee or take its address, however indirectly.
static SetVector<const Function *> functionsReaching(const Function &Callee) {
  SetVector<const Function *> Found;
  Found.insert(&Callee);
  addUsersOf(Found);
  Found.remove(&Callee);
  return Found;
}

static bool isExported(const Function &F) {
  return !F.isDeclaration() && !F.isDiscardableIfUnused() && !isKernel(F);
}

static void listCalls(Module &M) {
  SmallVector<uint64_t> Calls;
  for (const Function &F : M) {
    if (isExported(F))
      Calls.append({hashOf(F), 0});
    if (isInOtherUnit(F))
      for (const Function *Caller : functionsReaching(F))
        if (isKernel(*Caller) || isExported(*Caller))
          Calls.append({hashOf(*Caller), hashOf(F)});
  }
  if (Calls.empty())
    return;
  Constant *Words = ConstantDataArray::get(M.getContext(), Calls);
  auto *List = new GlobalVariable(
      M, Words->getType(), /*isConstant=*/true, GlobalValue::InternalLinkage,
      Words, "__asan_calls", nullptr, GlobalValue::NotThreadLocal, GlobalSpace);
  List->setSection(ASAN_UNIT_CALLS_SECTION);
  List->setAlignment(Align(alignof(__asan::UnitCall)));
  appendToUsed(M, List);
}

void markKernels(Module &M) {
  LLVMContext &Context = M.getContext();
  for (Function &F : M) {
    if (F.isDeclaration() || !isKernel(F))
      continue;
    using Mark = __asan::KernelMark;
    Type *Word = Type::getInt32Ty(Context);
    Constant *IsChecked = ConstantInt::get(Word, isChecked(F));
    Constant *Traits = ConstantInt::get(
        Word, (hasMode(F, Mode::Uninit) ? Mark::kNotesWrites : 0U) |
                  (usesOnlyArguments(F) ? Mark::kUsesOnlyArguments : 0U));
    F.setMetadata(LLVMContext::MD_pcsections,
                  MDBuilder(Context).createPCSections(
                      {{ASAN_KERNEL_MARKS_SECTION, {IsChecked, Traits}}}));
  }
  listCalls(M);
}

} // namespace llvm::amdgpu_asan
