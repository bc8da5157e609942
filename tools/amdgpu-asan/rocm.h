// Finds the ROCm that a program is compiled against, and the machine's GPU.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_ROCM_H
#define AMDGPU_ASAN_ROCM_H

#include "clang_arguments.h"

#include <filesystem>
#include <optional>

namespace amdgpu_asan {

struct Rocm {
  /// The one that the arguments or the environment name.
  static std::optional<Rocm> namedBy(const ClangArguments &User);
  /// The first of the usual places that holds HIP.
  static std::optional<Rocm> findInstalled();

  std::optional<unsigned> hipMajorVersion() const;
  std::optional<std::filesystem::path> deviceLibraries() const;

  std::filesystem::path Root;
};

/// Throws an Error unless our clang can compile kernels with these.
void requireUsableRocm(
    const std::optional<Rocm> &Stack,
    const std::optional<std::filesystem::path> &DeviceLibraries);

/// Throws an Error unless this process may use the GPU driver.
void requireGpu();

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_ROCM_H
