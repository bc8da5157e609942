//===-- SharedShadow.h ------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Lets a mode's checks reach the shadow of their workgroup's shared memory,
// which asan_shared_shadow.h describes. The mode's runtime has three functions
// for it:
//
//   PREFIX_enter(...)     claims it, at a kernel's start, and returns it
//   PREFIX_find()         returns it in any other function
//   PREFIX_leave(shadow)  is called as a work-item ends
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_PASS_SHAREDSHADOW_H
#define ASAN_PASS_SHAREDSHADOW_H

#include "Runtime.h"
#include "llvm/ADT/SetVector.h"

namespace llvm::amdgpu_asan {

/// Whether the pointer is to shared memory, or is flat and of unknown origin.
bool mayBeShared(const Value *Pointer);

/// The offset of \p Pointer in shared memory, of 32 bits. \p B goes on where
/// only the lanes are active whose pointer is to shared memory.
Value *enterIfShared(IRBuilderBase &B, Value *Pointer);

/// Whether the module has at most a stand-in for the function's body.
bool isDefinedElsewhere(const Function &F);

/// Whether the call may lead to code of the program that the module lacks.
bool leavesModule(const CallBase &Call);

/// A kernel, and the module's functions that it calls by name.
struct KernelReach {
  explicit KernelReach(Function &Kernel);

  bool mayHaveSharedMemory() const { return NamesSharedMemory || IsOpen; }

  SetVector<Function *> Functions;
  bool NamesSharedMemory = false;
  bool IsOpen = false; ///< It may reach other functions too.
};

/// Lets callers in other modules learn that this one has the mode. Returns the
/// functions to instrument.
SmallVector<Function *> announceMode(Module &M, StringRef Prefix);

/// Whether \p Callee, which is defined elsewhere, was built without the mode.
Value *emitLacksMode(IRBuilderBase &B, StringRef Prefix, Function &Callee);

/// The arguments by which a report names a shared variable. They are zero if
/// the pointer's origin is unknown.
struct SharedVariable {
  Value *Description, *Begin, *Size;
};

SharedVariable emitSharedVariable(IRBuilderBase &B, const Value *Pointer,
                                  Value *Offset);

/// In a kernel, before \p Start.
Value *claimSharedShadow(Runtime &RT, StringRef Prefix, Instruction *Start,
                         ArrayRef<Value *> Arguments);

/// In any other function. It may turn out to be empty, as may a claimed one.
Value *findSharedShadow(Runtime &RT, StringRef Prefix, Instruction *Start);

/// A kernel's return, or the builtin that ends a wave in any function.
bool endsWorkItem(const Instruction &I);

/// Needed before each such \p End.
void leaveSharedShadow(Runtime &RT, StringRef Prefix, Instruction *End,
                       Value *Shadow);

} // namespace llvm::amdgpu_asan

#endif // ASAN_PASS_SHAREDSHADOW_H
