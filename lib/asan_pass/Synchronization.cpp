//===-- Synchronization.cpp -----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// For --checks=race: recognizes what may order the accesses of two waves,
// namely barriers, and reads of flags and locks.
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

using ValueList = SmallSetVector<const Value *, 8>;

/// Adds the loads of a local variable to \p Derived. Returns false if the
/// variable is used for anything but loads and stores.
static bool followVariable(const Value &Pointer, ValueList &Derived) {
  return all_of(Pointer.uses(), [&](const Use &U) {
    const User *To = U.getUser();
    if (isa<AddrSpaceCastInst>(To))
      return followVariable(*To, Derived);
    if (isa<LoadInst>(To))
      Derived.insert(To);
    return isa<LoadInst>(To) || (isa<StoreInst>(To) && U.getOperandNo() == 1);
  });
}

/// Adds the calls of \p F to \p Derived. Returns false if \p F may have callers
/// that are not known.
static bool followResult(const Function &F, ValueList &Derived) {
  if (!F.hasLocalLinkage() || F.hasAddressTaken())
    return false;
  Derived.insert(F.user_begin(), F.user_end());
  return true;
}

/// Adds the values that \p U derives from its operand, and returns false if the
/// use may be more than plain data flow. Variables and returns are followed,
/// since unoptimized code passes an atomic's result through both.
static bool followData(const Use &U, ValueList &Derived) {
  const User *To = U.getUser();
  if (isa<BinaryOperator, UnaryOperator, CastInst, PHINode>(To)) {
    Derived.insert(To);
    return true;
  }
  if (const auto *Return = dyn_cast<ReturnInst>(To))
    return followResult(*Return->getFunction(), Derived);
  if (!isa<StoreInst>(To) || U.getOperandNo() != 0)
    return false;
  const Value *Place = To->getOperand(1)->stripPointerCasts();
  if (isa<AllocaInst>(Place))
    return followVariable(*Place, Derived);
  return is_contained({SharedSpace, GlobalSpace}, spaceOf(Place));
}

/// Whether the value is only used in arithmetic and stored. It then cannot
/// decide what the wave accesses next, or when.
static bool isMereData(const Instruction &Source) {
  ValueList Derived;
  Derived.insert(&Source);
  for (size_t Next = 0; Next < Derived.size(); ++Next)
    for (const Use &U : Derived[Next]->uses())
      if (!followData(U, Derived))
        return false;
  return true;
}

/// Whether \p I is inline assembly or an atomic intrinsic that may read memory,
/// which accessesOf need not know about.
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
