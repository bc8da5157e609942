//===-- Frames.h ------------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Builds the list of BoundsFrames on the GPU's stack. Through this list, a
// function that was not inlined finds its callers and their variables.
//
// The list's head is passed as a hidden last argument. A function that takes it
// is called NAME.framed, and NAME forwards to it with an empty list, for
// indirect calls and unchecked callers. A module that only declares NAME has a
// weak NAME.framed that forwards to NAME. So either side of a call may be built
// without checks.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_PASS_FRAMES_H
#define ASAN_PASS_FRAMES_H

#include "llvm/IR/Module.h"

namespace llvm::amdgpu_asan {

/// Adds the hidden argument to functions. All calls pass an empty list until
/// buildFrame changes them.
void addFrameArguments(Module &M);

/// Builds the frame of a checked function before \p Start, and passes it to the
/// function's callees. Returns the head of the list, which is a constant if the
/// list is empty.
Value *buildFrame(Function &F, Instruction *Start);

/// Leaves a gap behind each per-thread variable in the frame's list. Otherwise
/// a 1-based pointer to an array could equal the address of the variable below.
/// This enlarges the variables, so it must run after the checks are inserted.
void separateListedVariables(Function &F);

} // namespace llvm::amdgpu_asan

#endif // ASAN_PASS_FRAMES_H
