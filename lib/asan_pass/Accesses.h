//===-- Accesses.h ----------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Lists the memory accesses that an instruction makes, for all checks to use.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_PASS_ACCESSES_H
#define ASAN_PASS_ACCESSES_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Type.h"

namespace llvm::amdgpu_asan {

enum AddressSpace : unsigned {
  FlatSpace = 0,
  GlobalSpace = 1,
  SharedSpace = 3,
  ConstantSpace = 4,
  PrivateSpace = 5,
};

inline unsigned spaceOf(const Value *Pointer) {
  return Pointer->getType()->getPointerAddressSpace();
}

inline bool isLocalSpace(unsigned Space) {
  return Space == SharedSpace || Space == PrivateSpace;
}

/// The objects that \p Pointer may be derived from, through any number of
/// offsets, phis and selects.
SmallVector<Value *> originsOf(const Value *Pointer);

struct Access {
  Instruction *Inst;
  Value *Pointer;
  Value *Size; ///< An integer of any width.
  bool IsWrite;
};

/// Whether \p Call is one of AMDGPU's atomic intrinsics, such as the one behind
/// unsafeAtomicAdd. These take a pointer and then a value.
bool isTargetAtomic(const IntrinsicInst &Call);

/// The accesses of \p I that are to be checked, in their order.
SmallVector<Access, 2> accessesOf(Instruction &I);

/// All accesses of \p I, including those that are not to be checked.
SmallVector<Access, 2> allAccessesOf(Instruction &I);

/// Marks \p I so that accessesOf returns nothing for it.
void leaveUnchecked(Instruction &I);

} // namespace llvm::amdgpu_asan

#endif // ASAN_PASS_ACCESSES_H
