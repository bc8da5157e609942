//===-- Selection.h ---------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Decides which functions are checked. Clang gives those functions the
// attribute sanitize_address, which also keeps the optimizer from adding loads.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_PASS_SELECTION_H
#define ASAN_PASS_SELECTION_H

#include "llvm/IR/Module.h"

namespace llvm::amdgpu_asan {

bool isChecked(const Function &F);

/// The optional checks, which come in addition to the bounds checks.
enum class Mode : uint8_t { Race, Uninit };

/// Whether \p F was compiled with the mode. This is also true of code that is
/// not checked, such as that of ROCm's libraries.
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

/// Marks the accesses of unchecked functions, so that they stay unchecked when
/// they are inlined. Must run before the optimizer.
void markUncheckedCode(Module &M);

/// Keeps the optimizer from adding loads that the race or uninit checks would
/// report. Must run before the optimizer.
void preventSpeculation(const Module &M);

/// Leaves nothing for clang's own AddressSanitizer pass to do. Must run after
/// our instrumentation.
void disarmStockPass(Module &M);

} // namespace llvm::amdgpu_asan

#endif // ASAN_PASS_SELECTION_H
