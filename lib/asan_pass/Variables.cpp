//===-- Variables.cpp -----------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Recognizes variables, whose bounds a function knows without a lookup in the
// table of blocks, and emits their addresses, sizes and descriptions.
//
//===----------------------------------------------------------------------===//

#include "Variables.h"

#include "Accesses.h"
#include "llvm/IR/IntrinsicsAMDGPU.h"
#include "llvm/IR/Module.h"

namespace llvm::amdgpu_asan {

using namespace __asan;

static constexpr StringLiteral ManagedSuffix = ".managed";

/// Clang splits a __managed__ variable into two globals. Code loads the address
/// from \p Holder. This returns the other global, which has the type and the
/// initial value, or null.
static GlobalVariable *managedContentsOf(const GlobalVariable &Holder) {
  return const_cast<Module *>(Holder.getParent())
      ->getNamedGlobal((Holder.getName() + ManagedSuffix).str());
}

bool isPartOfManagedVariable(const GlobalVariable &Global) {
  return Global.getName().ends_with(ManagedSuffix) || managedContentsOf(Global);
}

/// A declaration may leave the length of its last array open.
static bool hasOpenEnd(Type *T) {
  if (auto *Struct = dyn_cast<StructType>(T))
    return Struct->getNumElements() && hasOpenEnd(Struct->elements().back());
  return T->isArrayTy() && T->getArrayNumElements() == 0;
}

static uint64_t sizeOf(const GlobalVariable &Global) {
  Type *T = Global.getValueType();
  if (!T->isSized() || (!Global.hasExactDefinition() && hasOpenEnd(T)))
    return 0;
  return Global.getParent()->getDataLayout().getTypeAllocSize(T);
}

/// The optimizer reads a local array that never changes from its initializer,
/// which clang calls __const.FUNCTION.NAME.
static bool isLocalInitializer(const Value &Definition) {
  return Definition.getName().starts_with("__const.");
}

static std::optional<Variable> variableOf(GlobalVariable &Global) {
  const bool IsShared = spaceOf(&Global) == SharedSpace;
  const uint64_t Size = sizeOf(Global);
  if (IsShared && !Size)
    return Variable{&Global, kInDynamicSharedMemory, 0};
  // Some declarations, such as that of a vtable, may not have the true size.
  if (!Size || (Global.isDeclaration() && Global.getName().starts_with("_ZT")))
    return std::nullopt;
  if (isLocalInitializer(Global))
    return Variable{&Global, kOnStack, Size};
  return Variable{&Global, IsShared ? kInSharedMemory : kInGlobalMemory, Size};
}

std::optional<Variable> Variable::at(Value *Origin) {
  if (auto *Global = dyn_cast<GlobalVariable>(Origin))
    return variableOf(*Global);
  if (auto *Alloca = dyn_cast<AllocaInst>(Origin);
      Alloca && Alloca->isStaticAlloca())
    if (const auto Size =
            Alloca->getAllocationSize(Alloca->getModule()->getDataLayout()))
      return Variable{Origin, kOnStack, Size->getFixedValue()};
  if (auto *Arg = dyn_cast<Argument>(Origin);
      Arg && (Arg->hasByRefAttr() || Arg->hasByValAttr()))
    return Variable{
        Origin, kOnStack,
        Arg->getParent()->getParent()->getDataLayout().getTypeAllocSize(
            Arg->getPointeeInMemoryValueType())};
  if (auto *Load = dyn_cast<LoadInst>(Origin))
    if (auto *Holder = dyn_cast<GlobalVariable>(
            Load->getPointerOperand()->stripPointerCasts()))
      if (GlobalVariable *Contents = managedContentsOf(*Holder);
          Contents && sizeOf(*Contents))
        return Variable{Holder, kInGlobalMemory, sizeOf(*Contents), true};
  return std::nullopt;
}

bool Variable::lacksRedzones() const {
  // The linker may keep another file's copy of an inline or template variable.
  const auto *Global = dyn_cast<GlobalVariable>(Definition);
  return isLocal() || IsManaged ||
         (Global->hasComdat() && !Global->getName().starts_with("_ZT"));
}

Value *Variable::emitAddress(IRBuilderBase &B) const {
  if (!IsManaged)
    return Definition;
  LoadInst *Load = B.CreateLoad(B.getPtrTy(GlobalSpace), Definition);
  leaveUnchecked(*Load);
  return Load;
}

Value *Variable::emitSize(IRBuilderBase &B) const {
  if (hasFixedSize())
    return B.getInt64(Size);
  // Dynamic shared memory extends to the end of the launch's shared memory,
  // whose size is in the dispatch packet.
  constexpr unsigned OffsetInPacket = 28;
  Value *Packet = B.CreateIntrinsic(B.getPtrTy(ConstantSpace),
                                    Intrinsic::amdgcn_dispatch_ptr, {});
  LoadInst *End = B.CreateAlignedLoad(
      B.getInt32Ty(),
      B.CreateConstGEP1_32(B.getInt8Ty(), Packet, OffsetInPacket), Align(4));
  leaveUnchecked(*End);
  return B.CreateZExt(
      B.CreateBinaryIntrinsic(Intrinsic::usub_sat, End,
                              B.CreatePtrToInt(Definition, B.getInt32Ty())),
      B.getInt64Ty());
}

Constant *Variable::description(Module &M) const {
  StringRef Name = Definition->getName();
  if (isLocalInitializer(*Definition))
    Name = Name.split('.').second.split('.').second;
  // Passes add suffixes to names, after a dot.
  Name = Name.split('.').first;
  const std::string Text =
      (Twine(static_cast<char>(Storage)) + (Name.empty() ? "<unnamed>" : Name))
          .str();
  const std::string Symbol = "__asan_variable." + Text;
  if (GlobalVariable *Known = M.getNamedGlobal(Symbol))
    return Known;
  Constant *Bytes = ConstantDataArray::getString(
      M.getContext(), Text + '\0' + M.getSourceFileName());
  return new GlobalVariable(M, Bytes->getType(), /*isConstant=*/true,
                            GlobalValue::PrivateLinkage, Bytes, Symbol, nullptr,
                            GlobalValue::NotThreadLocal, ConstantSpace);
}

Value *emitFlatAddress(IRBuilderBase &B, Value *Pointer) {
  if (isLocalSpace(spaceOf(Pointer)))
    Pointer = B.CreateAddrSpaceCast(Pointer, B.getPtrTy(FlatSpace));
  return B.CreatePtrToInt(Pointer, B.getInt64Ty());
}

} // namespace llvm::amdgpu_asan
