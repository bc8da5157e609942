//===-- ProvenOverflows.h ---------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Keeps the overflows of variables that the optimizer can prove. It deletes
// such accesses, so a marker is put in front of each.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_PASS_PROVENOVERFLOWS_H
#define ASAN_PASS_PROVENOVERFLOWS_H

#include "Runtime.h"
#include "llvm/IR/PassManager.h"

namespace llvm::amdgpu_asan {

/// These return whether they found any.
bool markProvenOverflows(Function &F);
/// For loops that read beyond a constant array. Unrolling folds such loads at
/// once.
bool markOverflowsOfConstants(Function &F, FunctionAnalysisManager &Analyses);

/// Turns the markers into reports.
void lowerProvenOverflows(Function &F, Runtime &RT, Value *Frames);

void eraseOverflowMarker(Module &M);

} // namespace llvm::amdgpu_asan

#endif // ASAN_PASS_PROVENOVERFLOWS_H
