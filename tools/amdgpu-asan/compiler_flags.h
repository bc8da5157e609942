// Decides what to add to a clang command line to turn the checks on.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_COMPILER_FLAGS_H
#define AMDGPU_ASAN_COMPILER_FLAGS_H

#include "clang_arguments.h"
#include "installation.h"
#include "kernel_checks.h"
#include "process.h"
#include "toolchain.h"

namespace amdgpu_asan {

/// The result goes before the user's arguments, so that those win.
Arguments compilerFlags(const Installation &Parts, const Toolchain &Tools,
                        const KernelChecks &Checks, const ClangArguments &User);

/// The result goes after them, to amend those that would break the checks in
/// kernels, such as a folder of device libraries that lacks our runtime.
Arguments overridingFlags(const Installation &Parts, const Toolchain &Tools,
                          const KernelChecks &Checks,
                          const ClangArguments &User);

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_COMPILER_FLAGS_H
