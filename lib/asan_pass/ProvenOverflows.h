//===-- ProvenOverflows.h ---------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Preserves the overflows of variables that the optimizer can prove. It deletes
// such accesses as undefined behaviour, so a marker call is put in front of
// each.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_PASS_PROVENOVERFLOWS_H
#define ASAN_PASS_PROVENOVERFLOWS_H

#include "Runtime.h"
#include "llvm/IR/PassManager.h"

namespace llvm::amdgpu_asan {

/// Marks the overflows at constant offsets. Returns whether it found any.
bool markProvenOverflows(Function &F);
/// Marks the loads in loops that read beyond a constant array, which unrolling
/// would fold at once. Returns whether it found any.
bool markOverflowsOfConstants(Function &F, FunctionAnalysisManager &Analyses);

/// Turns the markers into reports.
void lowerProvenOverflows(Function &F, Runtime &RT, Value *Frames);

void eraseOverflowMarker(Module &M);

} // namespace llvm::amdgpu_asan

#endif // ASAN_PASS_PROVENOVERFLOWS_H
