//===-- Redundancy.h --------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Drops the checks of accesses that must be in bounds if the accesses before
// them were. If the program goes on after a report, those accesses get no
// report of their own.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_PASS_REDUNDANCY_H
#define ASAN_PASS_REDUNDANCY_H

#include "Filters.h"
#include "llvm/IR/PassManager.h"

namespace llvm::amdgpu_asan {

void dropRedundantChecks(Function &F, FunctionAnalysisManager &Analyses,
                         FilterFinder &Finder);

} // namespace llvm::amdgpu_asan

#endif // ASAN_PASS_REDUNDANCY_H
