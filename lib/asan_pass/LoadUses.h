//===-- LoadUses.h ----------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// For --checks=uninit: distinguishes a load whose value the program uses from
// one that only copies the bytes of a struct. The optimizer turns such copies
// into loads and stores that include the unwritten padding.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_PASS_LOADUSES_H
#define ASAN_PASS_LOADUSES_H

#include "llvm/IR/Instructions.h"
#include "llvm/IR/PassManager.h"

namespace llvm::amdgpu_asan {

/// Marks the loads of scalars that the source code asks for. Must run before
/// the optimizer, which drops the mark when it merges, widens or speculates a
/// load.
void markSourceLoads(Function &F);

/// Describes how the program uses a range of a load's bytes.
struct LoadUse {
  enum Kind {
    Needed,      ///< All of the bytes must have been written.
    NeededWhole, ///< At least one must be written. The rest may be padding.
    Copied,      ///< `At` stores the bytes unchanged.
  };
  Kind What;
  uint64_t Offset, Size;
  Instruction *At; ///< The use is certain once this is reached.
};

SmallVector<LoadUse, 2> usesOf(LoadInst &Load,
                               FunctionAnalysisManager &Analyses);

} // namespace llvm::amdgpu_asan

#endif // ASAN_PASS_LOADUSES_H
