//===-- Globals.h -----------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Gives device globals redzones, and lists the globals for the host as clang's
// own checks do. The redzones are needed to check the host's copies, and
// accesses through a pointer that cannot be traced back to the global.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_PASS_GLOBALS_H
#define ASAN_PASS_GLOBALS_H

#include "llvm/IR/Module.h"

namespace llvm::amdgpu_asan {

/// Returns whether any global was padded. Must run after all checks are in
/// place.
bool padGlobals(Module &M);

} // namespace llvm::amdgpu_asan

#endif // ASAN_PASS_GLOBALS_H
