//===-- Globals.cpp -------------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Gives device globals redzones, and lists the globals in the section
// asan_globals for the host.
//
//===----------------------------------------------------------------------===//

#include "Globals.h"

#include "Accesses.h"
#include "Variables.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

namespace llvm::amdgpu_asan {

static constexpr uint64_t SmallestRedzone = 32, LargestRedzone = 1 << 16;

static bool mayBePadded(const GlobalVariable &Global) {
  const unsigned Space = spaceOf(&Global);
  const StringRef Name = Global.getName();
  // The excluded names belong to the compiler, ROCm's libraries or our runtime.
  const bool IsFromSource = !Name.empty() && !Name.starts_with("__") &&
                            !Name.starts_with(".") &&
                            !Name.starts_with("llvm.");
  return (Space == GlobalSpace || Space == ConstantSpace) && IsFromSource &&
         Global.hasExactDefinition() && !Global.hasComdat() &&
         !Global.hasSection() && !isPartOfManagedVariable(Global) &&
         (Global.hasLocalLinkage() || !Global.hasDefaultVisibility()) &&
         !(Global.hasSanitizerMetadata() &&
           Global.getSanitizerMetadata().NoAddress);
}

/// Replaces \p Global with a copy that has a redzone. Returns the global's
/// entry in the host's list.
static GlobalVariable *pad(GlobalVariable &Global, const Variable &Var) {
  Module &M = *Global.getParent();
  IRBuilder<> B(M.getContext());
  Constant *Description = Var.description(M);
  const uint64_t PaddedSize = alignTo(
      Var.Size + std::clamp(Var.Size / 4, SmallestRedzone, LargestRedzone),
      SmallestRedzone);
  Constant *Contents = ConstantStruct::getAnon(
      {Global.getInitializer(), Constant::getNullValue(ArrayType::get(
                                    B.getInt8Ty(), PaddedSize - Var.Size))},
      /*Packed=*/true);
  auto *Padded = new GlobalVariable(
      M, Contents->getType(), Global.isConstant(), Global.getLinkage(),
      Contents, "", &Global, GlobalValue::NotThreadLocal, spaceOf(&Global));
  Padded->copyAttributesFrom(&Global);
  Padded->copyMetadata(&Global, 0);
  Padded->setUnnamedAddr(GlobalValue::UnnamedAddr::None);
  Padded->setAlignment(std::max(M.getDataLayout().getPreferredAlign(&Global),
                                Align(SmallestRedzone)));
  Padded->takeName(&Global);
  Global.replaceAllUsesWith(Padded);
  Global.eraseFromParent();

  const auto PartAt = [&](uint64_t Offset) {
    return ConstantExpr::getGetElementPtr(B.getInt8Ty(), Description,
                                          B.getInt64(Offset));
  };
  const StringRef Text =
      cast<ConstantDataArray>(
          cast<GlobalVariable>(Description)->getInitializer())
          ->getAsString();
  Constant *Fields = ConstantStruct::getAnon(
      {Padded, B.getInt64(Var.Size), B.getInt64(PaddedSize), PartAt(1),
       PartAt(Text.find('\0') + 1), B.getInt64(0), B.getInt64(0),
       B.getInt64(0)});
  // The entry has internal linkage: with -save-temps, clang 22 cannot assemble
  // a private global that is in llvm.used.
  auto *Entry =
      new GlobalVariable(M, Fields->getType(), /*isConstant=*/false,
                         GlobalValue::InternalLinkage, Fields, "__asan_global",
                         nullptr, GlobalValue::NotThreadLocal, GlobalSpace);
  Entry->setSection("asan_globals");
  return Entry;
}

bool padGlobals(Module &M) {
  // OpenMP's runtime compares a symbol's size with that of the host's variable.
  if (M.getModuleFlag("openmp-device"))
    return false;
  SmallVector<GlobalValue *> Entries;
  for (GlobalVariable &Global : make_early_inc_range(M.globals()))
    if (mayBePadded(Global))
      if (const std::optional<Variable> Var = Variable::at(&Global))
        Entries.push_back(pad(Global, *Var));
  appendToUsed(M, Entries);
  return !Entries.empty();
}

} // namespace llvm::amdgpu_asan
