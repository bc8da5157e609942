//===-- SharedShadow.h ------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Lets the race and uninit checks reach the shadow of their workgroup's shared
// memory, which asan_shared_shadow.h describes. Each of these modes has three
// runtime functions for the shadow:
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

/// Returns the 32-bit offset of \p Pointer in shared memory. For a flat
/// pointer, it also moves \p B into a branch that only the lanes take whose
/// pointer is to shared memory.
Value *enterIfShared(IRBuilderBase &B, Value *Pointer);

/// Moves \p B into a rarely taken branch. Returns the instruction at which the
/// two paths join again.
Instruction *enterRarely(IRBuilderBase &B, Value *Condition);

/// Whether the module has no body for \p F, or only a weak forwarding one.
bool isDefinedElsewhere(const Function &F);

/// Whether the call may lead to code of the program in another module.
bool leavesModule(const CallBase &Call);

/// A kernel, and the module's functions that it reaches through direct calls.
struct KernelReach {
  explicit KernelReach(Function &Kernel);

  bool mayHaveSharedMemory() const { return NamesSharedMemory || IsOpen; }

  SetVector<Function *> Functions;
  bool NamesSharedMemory = false;
  bool IsOpen = false; ///< Some call is indirect, or leaves the module.
};

/// Lets callers in other modules learn that this module has the mode. Returns
/// the functions to instrument.
SmallVector<Function *> announceMode(Module &M, StringRef Prefix);

/// Emits a condition that is true if \p Callee, which is defined elsewhere, was
/// built without the mode.
Value *emitLacksMode(IRBuilderBase &B, StringRef Prefix, Function &Callee);

/// The arguments by which a report names a shared variable. They are zero if
/// the pointer's origin is unknown.
struct SharedVariable {
  Value *Description, *Begin, *Size;
};

SharedVariable emitSharedVariable(IRBuilderBase &B, const Value *Pointer,
                                  Value *Offset);

/// Claims the shadow in a kernel, before \p Start.
Value *claimSharedShadow(Runtime &RT, StringRef Prefix, Instruction *Start,
                         ArrayRef<Value *> Arguments);

/// Looks the shadow up in a function that is not a kernel. The result may be
/// empty at run time, as may that of claimSharedShadow.
Value *findSharedShadow(Runtime &RT, StringRef Prefix, Instruction *Start);

/// Whether \p I is a kernel's return, or the builtin that ends a wave in any
/// function.
bool endsWorkItem(const Instruction &I);

/// Must be called for each \p End for which endsWorkItem is true.
void leaveSharedShadow(Runtime &RT, StringRef Prefix, Instruction *End,
                       Value *Shadow);

} // namespace llvm::amdgpu_asan

#endif // ASAN_PASS_SHAREDSHADOW_H
