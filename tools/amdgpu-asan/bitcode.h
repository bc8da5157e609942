// Tells which LLVM wrote a bitcode file.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_BITCODE_H
#define AMDGPU_ASAN_BITCODE_H

#include <filesystem>

namespace amdgpu_asan {

/// The major version of the LLVM that wrote the file; 0 if that is unknown.
unsigned producerOf(const std::filesystem::path &File);

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_BITCODE_H
