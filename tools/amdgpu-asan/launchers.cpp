// amdgpu-asan-clang++, -clang and -hipcc: c++ and cc for a build system that
// knows nothing of the checks.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "clang_arguments.h"
#include "commands.h"
#include "compile.h"
#include "gpu_targets.h"
#include "installation.h"
#include "rocm.h"

#include <algorithm>
#include <array>
#include <filesystem>
#include <iostream>
#include <string>
#include <string_view>

#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/Allocator.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

using namespace std::string_view_literals;

namespace amdgpu_asan {

/// Has every GPU named in full, and by the one option.
static Arguments withPlainTargets(Arguments Args) {
  for (std::string &Argument : Args)
    for (const std::string_view Option :
         {TargetOption, "--cuda-gpu-arch="sv, "--amdgpu-target="sv})
      if (Argument.starts_with(Option))
        Argument = std::string(TargetOption) +
                   resolveNative(Argument.substr(Option.size()));
  return Args;
}

/// CMake asks this to find ROCm, and takes the first answer. CMake 3.25 then
/// looks for hip-lang in lib/cmake only.
static void answerCMake(const Arguments &Args) {
  if (Args != Arguments{"-v", "-print-targets"})
    return;
  const auto Stack = Rocm::chosenBy(ClangArguments(Args));
  if (Stack && !exists(Stack->Root / "lib/cmake/hip-lang"))
    std::cerr << "Found HIP installation: "
              << Installation::locate().cmakeRocmRoot().string()
              << ", for CMake\n";
}

void launchClangxx(const Arguments &Args) {
  answerCMake(Args);
  compile(Driver::Cxx, Targets::MadeCheckable, withPlainTargets(Args));
}

void launchClang(const Arguments &Args) {
  compile(Driver::C, Targets::MadeCheckable, withPlainTargets(Args));
}

static void appendWordsOf(const char *Variable, Arguments &Args) {
  llvm::BumpPtrAllocator Allocator;
  llvm::StringSaver Saver(Allocator);
  llvm::SmallVector<const char *> Words;
  llvm::cl::TokenizeGNUCommandLine(getVariable(Variable).value_or(""), Saver,
                                   Words);
  Args.insert(Args.end(), Words.begin(), Words.end());
}

/// hipcc takes C++ and CUDA sources for HIP, and C for C.
static const char *languageOf(const std::string &Argument) {
  constexpr std::array HipEndings{".cpp"sv, ".cxx"sv, ".cc"sv,
                                  ".C"sv,   ".cu"sv,  ".hip"sv};
  const std::string Ending = std::filesystem::path(Argument).extension();
  if (Argument.starts_with('-') || Argument.starts_with('@'))
    return nullptr;
  if (std::ranges::find(HipEndings, Ending) != HipEndings.end())
    return "hip";
  return Ending == ".c" ? "c" : nullptr;
}

/// Leaves it to a user who has named a language.
static Arguments withLanguages(const Arguments &Args) {
  constexpr std::array TakeFileName{
      "-o"sv,  "-include"sv, "-imacros"sv, "-D"sv,       "-MF"sv,
      "-MT"sv, "-MQ"sv,      "-I"sv,       "-Xlinker"sv, "-T"sv};
  if (std::ranges::any_of(Args, [](const std::string &Argument) {
        return Argument.starts_with("-x");
      }))
    return Args;
  Arguments Result;
  std::string_view Previous, Current = "none";
  for (const std::string &Argument : Args) {
    std::error_code Ignored;
    const char *Language = languageOf(Argument);
    const bool IsInput =
        (Language || std::filesystem::is_regular_file(Argument, Ignored)) &&
        std::ranges::find(TakeFileName, Previous) == TakeFileName.end();
    if (const std::string_view Wanted = Language ? Language : "none";
        IsInput && Wanted != Current) {
      Result.insert(Result.end(), {"-x", std::string(Wanted)});
      Current = Wanted;
    }
    Result.push_back(Argument);
    Previous = Argument;
  }
  return Result;
}

void launchHipcc(const Arguments &Args) {
  Arguments Given = withLanguages(Args);
  if (std::erase(Given, "--genco"))
    Given.emplace_back("--offload-device-only");
  const ClangArguments User(Given);
  const bool Links =
      !User.hasAny({"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only",
                    "--offload-device-only", "--version", "--help"});
  appendWordsOf("HIPCC_COMPILE_FLAGS_APPEND", Given);
  if (Links)
    appendWordsOf("HIPCC_LINK_FLAGS_APPEND", Given);
  Given = withPlainTargets(Given);

  // What hipcc adds. The user's -O comes later, and wins.
  Arguments Command{"--start-no-unused-arguments", "-O3"};
  if (Links && !Args.empty())
    Command.emplace_back("--hip-link");
  if (User.compilesKernels() &&
      !ClangArguments(Given).valueOf("--offload-arch"))
    Command.push_back(
        std::string(TargetOption) +
        resolveNative(getVariable("HCC_AMDGPU_TARGET").value_or("native")));
  Command.emplace_back("--end-no-unused-arguments");
  Command.insert(Command.end(), Given.begin(), Given.end());
  compile(Driver::Cxx, Targets::MadeCheckable, Command);
}

} // namespace amdgpu_asan
