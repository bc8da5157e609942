//===-- Uninit.h ------------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The instrumentation for --checks=uninit. It records which bytes of blocks and
// of shared memory are written, and reports the use of unwritten ones.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_PASS_UNINIT_H
#define ASAN_PASS_UNINIT_H

#include "Runtime.h"

#include "llvm/IR/PassManager.h"

namespace llvm::amdgpu_asan {

/// Must run before the bounds checks, which mark the accesses that they are
/// done with as unchecked.
void selectLoadsForUninit(Module &M);

/// Must run after the bounds checks. \p Frames has the head of each checked
/// function's list of frames.
void checkUninit(Module &M, FunctionAnalysisManager &Analyses, Runtime &RT,
                 const DenseMap<const Function *, Value *> &Frames);

} // namespace llvm::amdgpu_asan

#endif // ASAN_PASS_UNINIT_H
