//===-- Reach.cpp ---------------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Finds the kernels whose pointers all come from their arguments or from
// variables. In any doubt, a kernel does not count as one of them.
//
//===----------------------------------------------------------------------===//

#include "Reach.h"

#include "Accesses.h"
#include "Selection.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"

namespace llvm::amdgpu_asan {

static constexpr StringLiteral Mark = "amdgpu-asan-uses-only-arguments";

static bool holdsPointer(const Type *T) {
  return T->isPointerTy() || any_of(T->subtypes(), holdsPointer);
}

/// Whether \p I loads from a struct that was passed to the kernel by value. The
/// host looks for pointers only in the aligned words of such a struct.
static bool loadsArgument(const Instruction &I) {
  const auto *Load = dyn_cast<LoadInst>(&I);
  return Load && Load->getAlign() >= sizeof(uint64_t) &&
         isKernel(*I.getFunction()) &&
         all_of(originsOf(Load->getPointerOperand()), [](const Value *Origin) {
           return isa<Argument>(Origin) &&
                  cast<Argument>(Origin)->hasByRefAttr();
         });
}

/// Whether \p I may get a pointer from memory, from a number, or from code that
/// is not in the module.
static bool mayFindPointer(const Instruction &I) {
  if (const auto *Call = dyn_cast<CallBase>(&I);
      Call && !isa<IntrinsicInst>(Call)) {
    const Function *Callee = Call->getCalledFunction();
    return !Callee || Callee->isDeclaration() || Callee->isInterposable();
  }
  return isa<IntToPtrInst>(I) ||
         (I.mayReadFromMemory() && holdsPointer(I.getType()) &&
          !loadsArgument(I));
}

void findKernelsThatUseOnlyArguments(Module &M) {
  // These functions may find a pointer, or call one that does.
  SetVector<const Function *> Finders;
  for (const Function &F : M)
    if (any_of(instructions(F), mayFindPointer))
      Finders.insert(&F);
  addUsersOf(Finders);
  for (Function &F : M)
    if (isKernel(F) && !F.isDeclaration() && !Finders.contains(&F))
      F.addFnAttr(Mark);
}

bool usesOnlyArguments(const Function &Kernel) {
  return Kernel.hasFnAttribute(Mark);
}

void addUsersOf(SetVector<const Function *> &Functions) {
  for (size_t Next = 0; Next < Functions.size(); ++Next)
    for (const User *U : Functions[Next]->users())
      if (const auto *I = dyn_cast<Instruction>(U))
        Functions.insert(I->getFunction());
}

} // namespace llvm::amdgpu_asan
