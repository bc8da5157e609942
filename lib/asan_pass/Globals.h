//===-- Globals.h -----------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Gives globals redzones, and lists them for the host as clang's checks do.
// This serves accesses whose function cannot see the global, and the host's
// copies.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_PASS_GLOBALS_H
#define ASAN_PASS_GLOBALS_H

#include "llvm/IR/Module.h"

namespace llvm::amdgpu_asan {

/// Returns whether there were any. Must come after all checks are in place.
bool padGlobals(Module &M);

} // namespace llvm::amdgpu_asan

#endif // ASAN_PASS_GLOBALS_H
