// Finds the LLVM programs that the command relies on.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_TOOLCHAIN_H
#define AMDGPU_ASAN_TOOLCHAIN_H

#include <filesystem>
#include <optional>

namespace amdgpu_asan {

/// Throws an Error if there is none.
std::filesystem::path findClang();

std::optional<std::filesystem::path> findSymbolizer();

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_TOOLCHAIN_H
