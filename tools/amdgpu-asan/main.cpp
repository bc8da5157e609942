// The amdgpu-asan command: picks the subcommand and prints its failure.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "commands.h"
#include "error.h"
#include "hiprtc/protocol.h"

#include <algorithm>
#include <array>
#include <exception>
#include <iostream>
#include <string_view>

using namespace amdgpu_asan;

namespace {

struct Subcommand {
  std::string_view Name;
  void (*Perform)(const Arguments &);
};

constexpr std::array Subcommands{
    Subcommand{"c++", compileCxx},
    Subcommand{"cc", compileC},
    Subcommand{"flags", printFlags},
    Subcommand{"run", run},
    Subcommand{"merge", merge},
    Subcommand{"clang++", launchClangxx},
    Subcommand{"clang", launchClang},
    Subcommand{"hipcc", launchHipcc},
    Subcommand{"doctor", doctor},
    Subcommand{"--help", printHelp},
    Subcommand{"-h", printHelp},
    Subcommand{"--version", printVersion},
    Subcommand{hiprtc::PrepareSubcommand, prepareHiprtc},
};

void dispatch(const Arguments &Args) {
  if (Args.empty())
    throw usageError("no command given");
  const auto *Found =
      std::ranges::find(Subcommands, Args.front(), &Subcommand::Name);
  if (Found == Subcommands.end())
    throw usageError("unknown command '" + Args.front() + "'");
  Found->Perform({Args.begin() + 1, Args.end()});
  if (!std::cout.flush())
    throw Error(ExitStatus::Failure, "cannot write to standard output");
}

int fail(const std::exception &Cause, ExitStatus Status) {
  std::cerr << "amdgpu-asan: " << Cause.what() << '\n';
  return static_cast<int>(Status);
}

} // namespace

int main(int Argc, char **Argv) {
  try {
    dispatch({Argv + std::min(Argc, 1), Argv + Argc});
    return 0;
  } catch (const Error &Failure) {
    return fail(Failure, Failure.Status);
  } catch (const std::exception &Failure) {
    return fail(Failure, ExitStatus::Failure);
  }
}
