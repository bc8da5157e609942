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

bool ClangArguments::hasAnyStartingWith(std::string_view Prefix) const {
  return std::ranges::any_of(Expanded, [&](const std::string &Argument) {
    return Argument.starts_with(Prefix);
  });
}

bool ClangArguments::hasInput(std::string_view Ending,
                              const std::string &Language) const {
  const auto Matches = [&](const std::string &Argument) {
    return Argument.ends_with(Ending) || Argument == "-x" + Language;
  };
  return std::ranges::any_of(Expanded, Matches) ||
         !std::ranges::search(Expanded, Arguments{"-x", Language}).empty();
}

bool ClangArguments::compilesKernels() const {
  return hasInput(".hip", "hip") &&
         !hasAny({"--offload-host-only", "--cuda-host-only"});
}

bool ClangArguments::mayCompileKernels() const {
  return (compilesKernels() || hasInput(".hipi", "hip-cpp-output") ||
          valueOf("--offload-arch") || valueOf("-fopenmp-targets")) &&
         !hasAny({"--offload-host-only", "--cuda-host-only"});
}

/// The comma-separated values of the argument, if it is that option.
static llvm::SmallVector<llvm::StringRef> valuesIn(llvm::StringRef Argument,
                                                   llvm::StringRef Option) {
  llvm::SmallVector<llvm::StringRef> Values;
  if (Argument.consume_front(Option) && Argument.consume_front("="))
    Argument.split(Values, ',');
  return Values;
}

std::optional<std::string> ClangArguments::foreignTarget() const {
  for (const std::string &Argument : Expanded) {
    for (const char *Option : {"--offload-arch", "--cuda-gpu-arch"})
      for (const llvm::StringRef Target : valuesIn(Argument, Option))
        if (Target.starts_with("sm_") || Target.contains("spirv"))
          return Target.str();
    for (const llvm::StringRef Triple : valuesIn(Argument, "-fopenmp-targets"))
      if (!Triple.starts_with("amdgcn"))
        return Triple.str();
  }
  return std::nullopt;
}

bool ClangArguments::preprocessesApart() const {
  return hasAny({"-save-temps", "--save-temps", "-no-integrated-cpp"}) ||
         valueOf("-save-temps") || valueOf("--save-temps") ||
         hasInput(".hipi", "hip-cpp-output");
}

Arguments ClangArguments::forDevice() const {
  Arguments Result;
  std::string_view Previous;
  for (const std::string &Argument : Expanded) {
    if (Previous != "-Xarch_host" && Previous != "-Xclang")
      Result.push_back(Argument);
    Previous = Argument;
  }
  return Result;
}

bool ClangArguments::sanitizesKernels() const {
  bool Address = true, OnGpu = true;
  for (const std::string &Argument : forDevice()) {
    if (Argument == "-fgpu-sanitize" || Argument == "-fno-gpu-sanitize")
      OnGpu = Argument == "-fgpu-sanitize";
    for (const llvm::StringRef Name : valuesIn(Argument, "-fsanitize"))
      Address |= Name == "address";
    for (const llvm::StringRef Name : valuesIn(Argument, "-fno-sanitize"))
      Address &= Name != "address" && Name != "all";
  }
  return Address && OnGpu;
}

Arguments ClangArguments::ignoreLists() const {
  Arguments Files;
  for (const std::string &Argument : forDevice()) {
    if (Argument.starts_with("-fsanitize-ignorelist=") ||
        Argument.starts_with("-fsanitize-blacklist="))
      Files.push_back(Argument.substr(Argument.find('=') + 1));
    else if (Argument == "-fno-sanitize-ignorelist" ||
             Argument == "-fno-sanitize-blacklist")
      Files.clear();
  }
  return Files;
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
