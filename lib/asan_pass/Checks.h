//===-- Checks.h ------------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Inserts the bounds checks of one function. Accesses at fixed distances from
// each other share one comparison, and neighbouring comparisons share one
// branch. That keeps the loads together, so that the scheduler can overlap
// them.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_PASS_CHECKS_H
#define ASAN_PASS_CHECKS_H

#include "Runtime.h"
#include "llvm/IR/PassManager.h"

namespace llvm::amdgpu_asan {

/// \p Start and \p Frames are passed on to FilterFinder. The function's
/// analyses are invalid afterwards.
void checkAccesses(Function &F, FunctionAnalysisManager &Analyses, Runtime &RT,
                   Instruction *Start, Value *Frames);

} // namespace llvm::amdgpu_asan

#endif // ASAN_PASS_CHECKS_H
