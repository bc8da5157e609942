// The subcommands c++, cc and flags.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "compile.h"

#include "commands.h"
#include "compiler_flags.h"
#include "error.h"
#include "gpu_targets.h"
#include "kernel_checks.h"
#include "toolchain.h"

#include <algorithm>
#include <iostream>
#include <string>
#include <string_view>

namespace amdgpu_asan {

/// The pass may take a while to build, so it is asked for only if it will run.
static KernelChecks chooseChecks(const WantedChecks &Wanted,
                                 bool MayHaveKernels, const Installation &Parts,
                                 const Toolchain &Tools,
                                 const ClangArguments &User) {
  if (User.compilesKernels() && !User.hasAny({"-nogpulib", "-nogpuinc"}))
    Tools.requireKernels();
  if (!MayHaveKernels || !User.sanitizesKernels())
    return {Wanted.Kind, {}, {}};
  KernelChecks Checks{CheckKind::Shadow, {}, {}};
  if (const auto Target = User.foreignTarget();
      Target && Wanted.Kind == CheckKind::Bounds)
    Checks.FallbackCause = "the bounds checks are for AMD GPUs, and '" +
                           *Target + "' is none; compile for it separately";
  else
    Checks = KernelChecks::obtain(Wanted, Parts, Tools.Compiler);
  if (Checks.FallbackCause)
    std::cerr << "amdgpu-asan: warning: " + *Checks.FallbackCause +
                     ". Using --checks=shadow, which checks kernels only for "
                     "targets with xnack+.\n";
  return Checks;
}

void compile(Driver Mode, Targets Policy, Arguments Args) {
  const WantedChecks Wanted = takeChecksOption(Args);
  if (Args.empty())
    throw usageError("nothing to compile: give clang's arguments");
  const ClangArguments User(Args);
  const Toolchain Tools = Toolchain::chosenBy(User);
  const Installation Parts = Installation::locate();
  const KernelChecks Checks = chooseChecks(
      Wanted, Tools.Compiler.isBuildCompiler() || User.mayCompileKernels(),
      Parts, Tools, User);
  if (Policy == Targets::MadeCheckable && Checks.Kind == CheckKind::Shadow)
    addXnackToTargets(Args);
  const Arguments Flags = compilerFlags(Parts, Tools, Checks, User);
  const Arguments Overrides = overridingFlags(Parts, Tools, Checks, User);
  Arguments Command{Tools.Compiler.Path, Mode == Driver::C
                                             ? "--driver-mode=gcc"
                                             : "--driver-mode=g++"};
  Command.insert(Command.end(), Flags.begin(), Flags.end());
  Command.insert(Command.end(), Args.begin(), Args.end());
  Command.insert(std::ranges::find(Command, "--"), Overrides.begin(),
                 Overrides.end());
  execute(std::move(Command));
}

void compileCxx(const Arguments &Args) {
  compile(Driver::Cxx, Targets::AsGiven, Args);
}

void compileC(const Arguments &Args) {
  compile(Driver::C, Targets::AsGiven, Args);
}

static std::string quoteForShell(const std::string &Word) {
  const auto IsPlain = [](char Character) {
    constexpr std::string_view Special = " \t\n\"'\\`$&|;<>()*?[]{}!#";
    return Special.find(Character) == std::string_view::npos;
  };
  if (std::ranges::all_of(Word, IsPlain))
    return Word;
  std::string Quoted = "'";
  for (const char Character : Word)
    Quoted += Character == '\'' ? R"('\'')" : std::string(1, Character);
  return Quoted + "'";
}

void printFlags(const Arguments &Args) {
  Arguments Given = Args;
  const WantedChecks Wanted = takeChecksOption(Given);
  const ClangArguments User(Given);
  const Toolchain Tools = Toolchain::chosenBy(User);
  const Installation Parts = Installation::locate();
  // The flags may yet be used with any source.
  const KernelChecks Checks =
      chooseChecks(Wanted, /*MayHaveKernels=*/true, Parts, Tools, User);
  const char *Separator = "";
  for (const std::string &Flag : compilerFlags(Parts, Tools, Checks, User)) {
    std::cout << Separator << quoteForShell(Flag);
    Separator = " ";
  }
  std::cout << '\n';
}

} // namespace amdgpu_asan
