//===-- Accesses.h ----------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Tells which memory an instruction touches.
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

struct Access {
  Instruction *Inst;
  Value *Pointer;
  Value *Size; ///< An integer of any width.
  bool IsWrite;
};

/// Such as unsafeAtomicAdd's. These take a pointer and then a value.
bool isTargetAtomic(const IntrinsicInst &Call);

/// The accesses of \p I that are to be checked, in their order.
SmallVector<Access, 2> accessesOf(Instruction &I);

/// The same, whether they are to be checked or not.
SmallVector<Access, 2> allAccessesOf(Instruction &I);

/// Makes accessesOf pass over \p I.
void leaveUnchecked(Instruction &I);

} // namespace llvm::amdgpu_asan

#endif // ASAN_PASS_ACCESSES_H
