//===-- Reach.h -------------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Finds the kernels that reach no block but those that their arguments point
// into. The host can then tell from a launch which blocks the kernel may use.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_PASS_REACH_H
#define ASAN_PASS_REACH_H

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Module.h"

namespace llvm::amdgpu_asan {

/// Must run before the checks are added, since those load pointers of their
/// own.
void findKernelsThatUseOnlyArguments(Module &M);

bool usesOnlyArguments(const Function &Kernel);

/// Adds the functions that call one of \p Functions or take its address,
/// however indirectly.
void addUsersOf(SetVector<const Function *> &Functions);

} // namespace llvm::amdgpu_asan

#endif // ASAN_PASS_REACH_H
