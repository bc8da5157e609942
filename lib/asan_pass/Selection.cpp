//===-- Selection.cpp -----------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Decides which functions are checked, and keeps the optimizer and clang's own
// AddressSanitizer pass from interfering with our checks.
//
//===----------------------------------------------------------------------===//

#include "Selection.h"

#include "Accesses.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Support/CommandLine.h"

namespace llvm::amdgpu_asan {

static constexpr StringLiteral LibraryAttribute = "amdgpu-asan-library";

bool isChecked(const Function &F) {
  return !F.isDeclaration() && F.hasFnAttribute(Attribute::SanitizeAddress) &&
         !F.hasFnAttribute(LibraryAttribute) &&
         !F.hasFnAttribute(Attribute::DisableSanitizerInstrumentation) &&
         !F.hasFnAttribute(Attribute::Naked) && F.getName() != "malloc" &&
         F.getName() != "free";
}

void markUncheckedCode(Module &M) {
  for (Function &F : M) {
    if (F.isDeclaration() || F.hasFnAttribute(Attribute::SanitizeAddress))
      continue;
    for (Instruction &I : instructions(F))
      if (!accessesOf(I).empty())
        leaveUnchecked(I);
    // Without the attribute, ROCm's math functions would not be inlined.
    if (F.getName().starts_with("__oc")) {
      F.addFnAttr(Attribute::SanitizeAddress);
      F.addFnAttr(LibraryAttribute);
    }
  }
}

static void setOption(StringRef Name, StringRef Value) {
  if (cl::Option *Option = cl::getRegisteredOptions().lookup(Name))
    Option->addOccurrence(0, Name, Value);
}

// LICM would load a variable before a loop, even if no iteration uses it.
void preventSpeculation(const Module &M) {
  if (hasMode(M, Mode::Race) || hasMode(M, Mode::Uninit))
    setOption("disable-licm-promotion", "1");
}

// Clang's own pass cannot be removed from the pipeline. Attributes and these
// options are the only ways to control it.
void disarmStockPass(Module &M) {
  for (Function &F : M)
    F.removeFnAttr(Attribute::SanitizeAddress);
  setOption("asan-globals", "0");
  setOption("asan-constructor-kind", "none");
}

} // namespace llvm::amdgpu_asan
