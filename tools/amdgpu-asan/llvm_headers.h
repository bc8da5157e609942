// The headers of the LLVM that a clang was built from.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_LLVM_HEADERS_H
#define AMDGPU_ASAN_LLVM_HEADERS_H

#include "process.h"
#include "toolchain.h"

#include <filesystem>
#include <optional>
#include <string>

namespace amdgpu_asan {

struct LlvmHeaders {
  static std::optional<LlvmHeaders> of(const Clang &Compiler);

  /// The package to install if they are missing.
  static std::string packageFor(const Clang &Compiler);

  /// The flags for code that is to be loaded into that LLVM.
  Arguments flags() const;

  std::filesystem::path Prefix; ///< It has include/llvm.
};

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_LLVM_HEADERS_H
