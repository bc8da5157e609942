// Answers questions about the arguments that the user gave for clang.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_CLANG_ARGUMENTS_H
#define AMDGPU_ASAN_CLANG_ARGUMENTS_H

#include "process.h"

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>

namespace amdgpu_asan {

class ClangArguments {
public:
  /// Looks into response files (@FILE) too.
  explicit ClangArguments(const Arguments &Given);

  bool empty() const { return Expanded.empty(); }
  bool hasAny(std::initializer_list<std::string_view> Flags) const;

  /// Whether HIP source is among the inputs, and its kernels are compiled.
  bool compilesKernels() const;

  /// The value in the last OPTION=VALUE.
  std::optional<std::string> valueOf(std::string_view Option) const;

private:
  void add(const std::string &Argument, unsigned Depth);

  Arguments Expanded;
};

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_CLANG_ARGUMENTS_H
