//===-- LoadUses.h ----------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Tells a load whose value the program uses from one that only moves the bytes
// of a struct. The optimizer makes loads and stores of such copies, padding
// included.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_PASS_LOADUSES_H
#define ASAN_PASS_LOADUSES_H

#include "llvm/IR/Instructions.h"
#include "llvm/IR/PassManager.h"

namespace llvm::amdgpu_asan {

/// Before optimizing: marks the loads of scalars that the source asks for. A
/// load loses the mark when it is merged, widened or speculated.
void markSourceLoads(Function &F);

/// What becomes of some of a load's bytes.
struct LoadUse {
  enum Kind {
    Needed,      ///< They must all have been written.
    NeededWhole, ///< One must have been. The others may be padding.
    Copied,      ///< `At` stores them as they are.
  };
  Kind What;
  uint64_t Offset, Size;
  Instruction *At; ///< The use is certain once this is reached.
};

SmallVector<LoadUse, 2> usesOf(LoadInst &Load,
                               FunctionAnalysisManager &Analyses);

} // namespace llvm::amdgpu_asan

#endif // ASAN_PASS_LOADUSES_H
