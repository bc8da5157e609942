//===-- Accesses.cpp ------------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Lists the memory accesses that an instruction makes, for all checks to use.
//
//===----------------------------------------------------------------------===//

#include "Accesses.h"

#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

namespace llvm::amdgpu_asan {

SmallVector<Value *> originsOf(const Value *Pointer) {
  SmallVector<const Value *> Found;
  getUnderlyingObjects(Pointer, Found, nullptr, /*MaxLookup=*/0);
  return map_to_vector(Found,
                       [](const Value *V) { return const_cast<Value *>(V); });
}

bool isTargetAtomic(const IntrinsicInst &Call) {
  StringRef Name = Call.getCalledFunction()->getName();
  return Name.consume_front("llvm.amdgcn.") &&
         (Name.contains("atomic.") || Name.starts_with("ds.f")) &&
         Call.arg_size() > 1 && Call.getArgOperand(0)->getType()->isPointerTy();
}

SmallVector<Access, 2> accessesOf(Instruction &I) {
  if (I.hasMetadata(LLVMContext::MD_nosanitize))
    return {};
  return allAccessesOf(I);
}

SmallVector<Access, 2> allAccessesOf(Instruction &I) {
  SmallVector<Access, 2> Found;
  if (!I.mayReadOrWriteMemory())
    return Found;
  const auto Add = [&](Value *Pointer, Value *Size, bool IsWrite) {
    const unsigned Space = spaceOf(Pointer);
    const auto *Fixed = dyn_cast<ConstantInt>(Size);
    if ((Space <= GlobalSpace || Space == ConstantSpace ||
         isLocalSpace(Space)) &&
        !(Fixed && Fixed->isZero()))
      Found.push_back({&I, Pointer, Size, IsWrite});
  };
  const auto SizeOf = [&](const Value *V) {
    return ConstantInt::get(
        Type::getInt64Ty(I.getContext()),
        I.getModule()->getDataLayout().getTypeStoreSize(V->getType()));
  };

  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  if (isa<LoadInst>(I)) {
    Add(I.getOperand(0), SizeOf(&I), false);
  } else if (isa<StoreInst>(I)) {
    Add(I.getOperand(1), SizeOf(I.getOperand(0)), true);
  } else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(I) ||
             (Call && isTargetAtomic(*Call))) {
    Add(I.getOperand(0), SizeOf(I.getOperand(1)), true);
  } else if (isa<MemSetInst, MemTransferInst>(I)) {
    const auto &Memory = cast<MemIntrinsic>(I);
    if (const auto *Copy = dyn_cast<MemTransferInst>(&I))
      Add(Copy->getRawSource(), Memory.getLength(), false);
    Add(Memory.getRawDest(), Memory.getLength(), true);
  }
  return Found;
}

void leaveUnchecked(Instruction &I) {
  I.setMetadata(LLVMContext::MD_nosanitize, MDNode::get(I.getContext(), {}));
}

} // namespace llvm::amdgpu_asan
