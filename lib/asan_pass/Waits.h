//===-- Waits.h -------------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Finds the places where a kernel has waited for another agent. The host may
// have freed a block meanwhile, so bounds are looked up anew there.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_PASS_WAITS_H
#define ASAN_PASS_WAITS_H

#include "llvm/IR/Instruction.h"
#include "llvm/IR/PassManager.h"

namespace llvm::amdgpu_asan {

class Waits {
public:
  Waits(Function &F, FunctionAnalysisManager &Analyses);

  /// The end of the last wait that lies between \p Origin and \p Use on every
  /// path, or null.
  Instruction *lastBetween(const Value *Origin, const Instruction *Use) const;

private:
  FunctionAnalysisManager &Analyses;
  SmallVector<Instruction *> Ends;
};

} // namespace llvm::amdgpu_asan

#endif // ASAN_PASS_WAITS_H
