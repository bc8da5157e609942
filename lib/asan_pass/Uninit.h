//===-- Uninit.h ------------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The mode uninit: notes which bytes of blocks and of shared memory are
// written, and reports the use of others.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_PASS_UNINIT_H
#define ASAN_PASS_UNINIT_H

#include "Runtime.h"

#include "llvm/IR/PassManager.h"

namespace llvm::amdgpu_asan {

/// Before the bounds checks, which mark the accesses that they are done with as
/// unchecked.
void selectLoadsForUninit(Module &M);

/// After them. \p Frames has the head of each checked function's list.
void checkUninit(Module &M, FunctionAnalysisManager &Analyses, Runtime &RT,
                 const DenseMap<const Function *, Value *> &Frames);

} // namespace llvm::amdgpu_asan

#endif // ASAN_PASS_UNINIT_H
