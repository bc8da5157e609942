//===-- BoundsPass.h --------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The module pass that instruments GPU code, at the end of the optimizer.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_PASS_BOUNDSPASS_H
#define ASAN_PASS_BOUNDSPASS_H

#include "llvm/IR/PassManager.h"

namespace llvm::amdgpu_asan {

struct BoundsPass : PassInfoMixin<BoundsPass> {
  static bool isRequired() { return true; }
  PreservedAnalyses run(Module &M, ModuleAnalysisManager &Analyses);
};

} // namespace llvm::amdgpu_asan

#endif // ASAN_PASS_BOUNDSPASS_H
