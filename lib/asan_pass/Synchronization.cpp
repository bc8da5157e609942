//===-- Synchronization.cpp -----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Recognizes barriers, and reads of flags and locks.
//
//===----------------------------------------------------------------------===//

#include "Synchronization.h"

#include "Accesses.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/Support/Regex.h"

namespace llvm::amdgpu_asan {

/// From gfx12 on, a wave may signal a barrier and wait for it later.
static std::optional<int64_t> awaitedBarrierOf(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  if (!Call || Call->getIntrinsicID() != Intrinsic::amdgcn_s_barrier_wait)
    return std::nullopt;
  return cast<ConstantInt>(Call->getArgOperand(0))->getSExtValue();
}

static constexpr int64_t WorkgroupBarrierId = -1;

bool isWorkgroupBarrier(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (!Call)
    return false;
  if (const auto *Asm = dyn_cast<InlineAsm>(Call->getCalledOperand()))
    return Regex("s_barrier(_wait|[^_]|$)").match(Asm->getAsmString());
  return Call->getIntrinsicID() == Intrinsic::amdgcn_s_barrier ||
         awaitedBarrierOf(I) == WorkgroupBarrierId;
}

bool isAtomicAccess(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call ? isTargetAtomic(*Call) : I.isAtomic() && !isa<FenceInst>(I);
}

/// Whether the value is only computed with, and stored for others to see. It
/// then cannot decide what the wave accesses next, or when.
static bool isMereData(const Instruction &Source) {
  SmallSetVector<const Value *, 8> Derived;
  Derived.insert(&Source);
  for (size_t Next = 0; Next < Derived.size(); ++Next)
    for (const Use &U : Derived[Next]->uses()) {
      const User *To = U.getUser();
      if (isa<BinaryOperator, UnaryOperator, CastInst, PHINode>(To))
        Derived.insert(To);
      else if (!isa<StoreInst>(To) || U.getOperandNo() != 0 ||
               !is_contained({SharedSpace, GlobalSpace},
                             spaceOf(To->getOperand(1))))
        return false;
    }
  return true;
}

/// Whether the call reads memory in a way that no other code here knows.
static bool readsByItself(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (const auto *Asm =
          Call ? dyn_cast<InlineAsm>(Call->getCalledOperand()) : nullptr)
    return Regex("load|atomic|ds_").match(Asm->getAsmString());
  return isa<IntrinsicInst>(I) &&
         Call->getCalledFunction()->getName().contains(".atomic.");
}

bool mayAcquire(const Instruction &I) {
  if (const std::optional<int64_t> Barrier = awaitedBarrierOf(I))
    return *Barrier != WorkgroupBarrierId;
  if (const auto *Load = dyn_cast<LoadInst>(&I);
      Load && spaceOf(Load->getPointerOperand()) == PrivateSpace)
    return false;
  return (isAtomicAccess(I) || readsByItself(I) ||
          (isa<LoadInst>(I) && I.isVolatile())) &&
         !isMereData(I);
}

} // namespace llvm::amdgpu_asan
