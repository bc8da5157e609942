// Puts our device runtime among ROCm's device libraries, since clang takes all
// from one folder.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_DEVICE_LIBRARIES_H
#define AMDGPU_ASAN_DEVICE_LIBRARIES_H

#include "installation.h"
#include "process.h"
#include "toolchain.h"

#include <filesystem>

namespace amdgpu_asan {

/// Compiles one of the device runtime's source files to bitcode.
Captured compileForGpu(const Installation &Parts, const Clang &Compiler,
                       const char *Name, const std::filesystem::path &Output);

/// A folder that has the libraries in \p RocmFolder, but our asanrtl.bc.
std::filesystem::path
withDeviceRuntime(const Installation &Parts, const Clang &Compiler,
                  const std::filesystem::path &RocmFolder);

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_DEVICE_LIBRARIES_H
