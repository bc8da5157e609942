//===-- Versioning.h --------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Gives loops a second, faster copy. A wave takes it if comparisons before the
// loop show that some accesses cannot fail their filters, and in that copy
// those accesses go unchecked. Other waves take the copy that checks each
// access as it happens. So guards and early exits cause no false reports, and a
// report shows the first bad access.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_PASS_VERSIONING_H
#define ASAN_PASS_VERSIONING_H

#include "Filters.h"
#include "llvm/IR/PassManager.h"

namespace llvm::amdgpu_asan {

/// Invalidates the function's analyses if it changes the function.
void versionLoops(Function &F, FunctionAnalysisManager &Analyses,
                  FilterFinder &Finder);

} // namespace llvm::amdgpu_asan

#endif // ASAN_PASS_VERSIONING_H
