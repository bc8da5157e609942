//===-- Selection.h ---------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Decides which functions are checked. Clang gives those the attribute
// sanitize_address, which also keeps the optimizer from adding loads.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_PASS_SELECTION_H
#define ASAN_PASS_SELECTION_H

#include "llvm/IR/Module.h"

namespace llvm::amdgpu_asan {

bool isChecked(const Function &F);

/// The checks that come on top of those of bounds.
enum class Mode : uint8_t { Race, Uninit };

/// Whether \p F was compiled with the mode. So is code that is not checked,
/// such as that of ROCm's libraries.
inline bool hasMode(const Function &F, Mode Which) {
  return F.hasFnAttribute(Which == Mode::Race ? "amdgpu-asan-race"
                                              : "amdgpu-asan-uninit");
}

inline bool hasMode(const Module &M, Mode Which) {
  return any_of(M, [&](const Function &F) { return hasMode(F, Which); });
}

inline bool isKernel(const Function &F) {
  return F.getCallingConv() == CallingConv::AMDGPU_KERNEL;
}

/// Before optimizing: prepares unchecked code for being inlined.
void markUncheckedCode(Module &M);

/// Also before: keeps the optimizer from adding loads that the modes would
/// report.
void preventSpeculation(const Module &M);

/// Afterwards: leaves nothing for clang's AddressSanitizer pass to do.
void disarmStockPass(Module &M);

} // namespace llvm::amdgpu_asan

#endif // ASAN_PASS_SELECTION_H
