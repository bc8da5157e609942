// Gives a clang its own resource directory, but with our ASan runtime.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_RESOURCE_DIRECTORY_H
#define AMDGPU_ASAN_RESOURCE_DIRECTORY_H

#include "installation.h"
#include "toolchain.h"

#include <filesystem>

namespace amdgpu_asan {

std::filesystem::path resourceDirectoryFor(const Installation &Parts,
                                           const Clang &Compiler);

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_RESOURCE_DIRECTORY_H
