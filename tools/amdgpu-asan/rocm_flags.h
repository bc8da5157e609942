// The flags that make clang use the chosen ROCm.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_ROCM_FLAGS_H
#define AMDGPU_ASAN_ROCM_FLAGS_H

#include "clang_arguments.h"
#include "process.h"
#include "rocm.h"

namespace amdgpu_asan {

/// Makes its headers win over the system's, but not over the user's.
Arguments headerFlags(const Rocm &Stack, const ClangArguments &User);

/// Makes a program that links ROCm's libraries link and load those of the
/// chosen ROCm. The result goes after the user's arguments.
Arguments libraryFlags(const ClangArguments &User);

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_ROCM_FLAGS_H
