// Finds the LLVM programs that the command relies on.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_TOOLCHAIN_H
#define AMDGPU_ASAN_TOOLCHAIN_H

#include <filesystem>
#include <optional>
#include <string>

namespace amdgpu_asan {

/// Prefers the LLVM of the build, whose headers the resource directory holds.
std::optional<std::filesystem::path> findLlvmTool(const std::string &Name);

/// Throws an Error if there is none that can work.
std::filesystem::path findClang();

std::optional<std::filesystem::path> findSymbolizer();

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_TOOLCHAIN_H
