//===-- Redundancy.h --------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Finds the accesses that cannot be bad if those before them were not. In a
// program that goes on after a report, they are not reported in addition.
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
