// Chooses the compiler, the ROCm and the device libraries for one command.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_TOOLCHAIN_H
#define AMDGPU_ASAN_TOOLCHAIN_H

#include "clang_arguments.h"
#include "rocm.h"

#include <filesystem>
#include <optional>
#include <string>

namespace amdgpu_asan {

struct Clang {
  /// The one in AMDGPU_ASAN_CLANG; else the ROCm's own, if that is new enough;
  /// else the one that amdgpu-asan was built with. Throws an Error if there is
  /// none that can work.
  static Clang find(const std::optional<Rocm> &Stack);

  /// Major is 0 if the program is no clang, or does not start.
  static Clang at(const std::filesystem::path &Path);

  /// Whether amdgpu-asan was built with it, and so has its parts ready made.
  bool isBuildCompiler() const { return Resources.empty(); }

  std::filesystem::path Path;
  unsigned Major = 0;
  /// These two are empty for the compiler of the build.
  std::string Version;
  std::filesystem::path Resources;
};

struct Toolchain {
  static Toolchain chosenBy(const ClangArguments &User);

  /// Throws an Error unless kernels can be compiled with it.
  void requireKernels() const;

  /// The ROCm that gives the headers, the compiler and the device libraries.
  std::optional<Rocm> Stack;
  Clang Compiler;
  std::optional<std::filesystem::path> DeviceLibraries;
};

/// The folder of device libraries that the arguments name.
std::optional<std::string> deviceLibrariesNamedBy(const ClangArguments &User);

/// Prefers the LLVM of the build to that of the ROCm.
std::optional<std::filesystem::path> findLlvmTool(const std::string &Name);

std::optional<std::filesystem::path> findSymbolizer();

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_TOOLCHAIN_H
