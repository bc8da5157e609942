//===-- Frames.h ------------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Builds the list of BoundsFrames on the stack, through which a function that
// was not inlined learns of its callers and of their variables.
//
// The list's head is a hidden last argument. A function that takes it is called
// NAME.framed, and NAME forwards to it with an empty list, for indirect calls
// and unchecked callers. A module that only declares NAME has a weak
// NAME.framed that forwards the other way, so either side of a call may be
// built without checks.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_PASS_FRAMES_H
#define ASAN_PASS_FRAMES_H

#include "llvm/IR/Module.h"

namespace llvm::amdgpu_asan {

/// Adds the hidden argument, with an empty list in all calls.
void addFrameArguments(Module &M);

/// Gives a checked function its frame, before \p Start, and passes it on in its
/// calls. Returns the head of its list, which is a constant if that is empty.
Value *buildFrame(Function &F, Instruction *Start);

/// Leaves a gap behind each per-thread variable in the frame's list. Otherwise
/// a 1-based pointer to an array could equal the address of the variable below.
/// It changes their sizes, and so comes after the checks.
void separateListedVariables(Function &F);

} // namespace llvm::amdgpu_asan

#endif // ASAN_PASS_FRAMES_H
