// Finds a ROCm, and its parts in each of the layouts that it comes in.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_ROCM_H
#define AMDGPU_ASAN_ROCM_H

#include "clang_arguments.h"

#include <filesystem>
#include <optional>
#include <vector>

namespace amdgpu_asan {

struct HipVersion {
  unsigned Major = 0, Minor = 0;
};

struct Rocm {
  /// The one that the arguments or the environment name.
  static std::optional<Rocm> namedBy(const ClangArguments &User);
  /// The first of the usual places that holds HIP.
  static std::optional<Rocm> findInstalled();
  /// The named one, or else the installed one.
  static std::optional<Rocm> chosenBy(const ClangArguments &User);

  /// Absent unless it has HIP's development files.
  std::optional<HipVersion> hipVersion() const;
  /// Whether clang can read that version for itself.
  bool hasVersionFile() const;
  /// Whether the compiler and the linker look there without being told.
  bool isInSystemFolders() const;
  /// Whether other software is installed in the same folders.
  bool sharesItsFolders() const;

  /// A program of the LLVM that belongs to it.
  std::optional<std::filesystem::path> llvmTool(const std::string &Name) const;
  /// The folders of device libraries, the one of the newest LLVM first.
  std::vector<std::filesystem::path> deviceLibraries() const;
  /// The folder of HIP's and ROCr's shared libraries.
  std::optional<std::filesystem::path> sharedLibraries() const;

  std::filesystem::path Root;
};

/// Throws an Error unless this process may use the GPU driver.
void requireGpu();

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_ROCM_H
