// The subcommands c++, cc and flags.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "commands.h"
#include "compiler_flags.h"
#include "error.h"
#include "toolchain.h"

#include <algorithm>
#include <iostream>
#include <string>
#include <string_view>

namespace amdgpu_asan {

static void compile(const char *DriverMode, const Arguments &Args) {
  if (Args.empty())
    throw usageError("nothing to compile: give clang's arguments");
  const ClangArguments User(Args);
  const Toolchain Tools = Toolchain::chosenBy(User);
  const Installation Parts = Installation::locate();
  const Arguments Flags = compilerFlags(Parts, Tools, User);
  const Arguments Overrides = overridingFlags(Parts, Tools, User);
  Arguments Command{Tools.Compiler.Path, DriverMode};
  Command.insert(Command.end(), Flags.begin(), Flags.end());
  Command.insert(Command.end(), Args.begin(), Args.end());
  Command.insert(std::ranges::find(Command, "--"), Overrides.begin(),
                 Overrides.end());
  execute(std::move(Command));
}

void compileCxx(const Arguments &Args) { compile("--driver-mode=g++", Args); }

void compileC(const Arguments &Args) { compile("--driver-mode=gcc", Args); }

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
  const ClangArguments User(Args);
  const char *Separator = "";
  for (const std::string &Flag :
       compilerFlags(Installation::locate(), Toolchain::chosenBy(User), User)) {
    std::cout << Separator << quoteForShell(Flag);
    Separator = " ";
  }
  std::cout << '\n';
}

} // namespace amdgpu_asan
