//===-- KernelMarks.h -------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Tells the host which kernels are checked, and which functions of other units
// they rely on. It changes no instruction.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_PASS_KERNEL_MARKS_H
#define ASAN_PASS_KERNEL_MARKS_H

#include "llvm/IR/Module.h"

namespace llvm::amdgpu_asan {

/// Must be called before the runtime is linked into the module.
void markKernels(Module &M);

} // namespace llvm::amdgpu_asan

#endif // ASAN_PASS_KERNEL_MARKS_H
