//===-- Checks.h ------------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Puts the checks into one function. Accesses at fixed distances share one
// comparison, and neighbouring comparisons share one branch, which leaves the
// loads together for the scheduler to overlap.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_PASS_CHECKS_H
#define ASAN_PASS_CHECKS_H

#include "Runtime.h"
#include "llvm/IR/PassManager.h"

namespace llvm::amdgpu_asan {

/// \p Start and \p Frames are as for FilterFinder. The function's analyses are
/// no longer valid afterwards.
void checkAccesses(Function &F, FunctionAnalysisManager &Analyses, Runtime &RT,
                   Instruction *Start, Value *Frames);

} // namespace llvm::amdgpu_asan

#endif // ASAN_PASS_CHECKS_H
