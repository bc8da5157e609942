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
  bool hasAnyStartingWith(std::string_view Prefix) const;

  /// Whether HIP source is among the inputs, and its kernels are compiled.
  bool compilesKernels() const;

  /// The same, or the arguments name a GPU, as those for OpenMP do.
  bool mayCompileKernels() const;

  /// A target to offload to that is no AMD GPU.
  std::optional<std::string> foreignTarget() const;

  /// Whether the compiler proper gets source that is already preprocessed.
  bool preprocessesApart() const;

  /// False if they turn AddressSanitizer off, for the device or altogether.
  bool sanitizesKernels() const;

  /// The files of -fsanitize-ignorelist= that apply to the device.
  Arguments ignoreLists() const;

  /// The value in the last OPTION=VALUE.
  std::optional<std::string> valueOf(std::string_view Option) const;

private:
  void add(const std::string &Argument, unsigned Depth);
  bool hasInput(std::string_view Ending, const std::string &Language) const;
  Arguments forDevice() const;

  Arguments Expanded;
};

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_CLANG_ARGUMENTS_H
