// Answers questions about the arguments that the user gave for clang.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "clang_arguments.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <iterator>

#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/Allocator.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

namespace amdgpu_asan {

/// Ends a cycle of response files, which is for clang to complain about.
constexpr unsigned MaxResponseFileDepth = 8;

ClangArguments::ClangArguments(const Arguments &Given) {
  for (const std::string &Argument : Given)
    add(Argument, 0);
}

void ClangArguments::add(const std::string &Argument, unsigned Depth) {
  // Reading a pipe would take its contents away from clang.
  std::error_code Ignored;
  if (!Argument.starts_with('@') || Depth == MaxResponseFileDepth ||
      !std::filesystem::is_regular_file(Argument.substr(1), Ignored)) {
    Expanded.push_back(Argument);
    return;
  }
  std::ifstream File(Argument.substr(1));
  const std::string Text(std::istreambuf_iterator<char>(File), {});
  llvm::BumpPtrAllocator Allocator;
  llvm::StringSaver Saver(Allocator);
  llvm::SmallVector<const char *> Words;
  llvm::cl::TokenizeGNUCommandLine(Text, Saver, Words);
  for (const char *Word : Words)
    add(Word, Depth + 1);
}

bool ClangArguments::hasAny(
    std::initializer_list<std::string_view> Flags) const {
  return std::ranges::find_first_of(Expanded, Flags, std::equal_to()) !=
         Expanded.end();
}

bool ClangArguments::compilesKernels() const {
  const auto IsHip = [](const std::string &Argument) {
    return Argument.ends_with(".hip") || Argument == "-xhip";
  };
  const Arguments Language{"-x", "hip"};
  return (std::ranges::any_of(Expanded, IsHip) ||
          !std::ranges::search(Expanded, Language).empty()) &&
         !hasAny({"--offload-host-only", "--cuda-host-only"});
}

std::optional<std::string>
ClangArguments::valueOf(std::string_view Option) const {
  const std::string Prefix = std::string(Option) + '=';
  std::optional<std::string> Value;
  for (const std::string &Argument : Expanded)
    if (Argument.starts_with(Prefix))
      Value = Argument.substr(Prefix.size());
  return Value;
}

} // namespace amdgpu_asan
