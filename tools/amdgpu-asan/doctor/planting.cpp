// Builds planted_bugs.hip with and without checks, and runs its bugs.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "planting.h"

#include "compiler_flags.h"
#include "error.h"
#include "files.h"
#include "report/collector.h"
#include "toolchain.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <iomanip>
#include <iostream>
#include <set>
#include <string>
#include <string_view>

namespace fs = std::filesystem;

namespace amdgpu_asan {
namespace {

enum class Needs : std::uint8_t { Nothing, Rebuild, Xnack, LeaveToFault };

struct Bug {
  const char *Title;
  const char *Mode;
  Needs Condition;
  std::string_view Kind; ///< Empty if there must be no report.
};

constexpr std::array Bugs{
    Bug{"kernel reads past a block", "read", Needs::Xnack,
        "heap-buffer-overflow"},
    Bug{"kernel uses a freed block", "freed", Needs::Xnack,
        "heap-use-after-free"},
    Bug{"kernel writes past a global", "global", Needs::Xnack,
        "global-buffer-overflow"},
    Bug{"host reads past a pinned block", "host", Needs::Rebuild,
        "heap-buffer-overflow"},
    Bug{"canary: write past a block", "write", Needs::Nothing,
        "heap-buffer-overflow"},
    Bug{"canary: write to a freed block", "freed", Needs::Nothing,
        "heap-use-after-free"},
    Bug{"GPU memory fault", "fault", Needs::LeaveToFault, "gpu-memory-fault"},
    Bug{"hipMemcpy past a block", "copy", Needs::Nothing,
        "heap-buffer-overflow"},
    Bug{"double hipFree", "double-free", Needs::Nothing, "double-free"},
    Bug{"free of a hipMalloc block", "mismatch", Needs::Nothing,
        "alloc-dealloc-mismatch"},
    Bug{"block never freed", "leak", Needs::Nothing, "memory-leak"},
    Bug{"no bug, rebuilt", "none", Needs::Rebuild, ""},
    Bug{"no bug, not rebuilt", "none", Needs::Nothing, ""},
};

void build(const Machine &Here, bool WithChecks, const fs::path &Program) {
  const Installation Parts = Installation::locate();
  Arguments Given{"-g",     Parts.plantedBugs(), "-o",
                  Program,  Here.HipLibrary,     "-Xlinker",
                  "-rpath", "-Xlinker",          Here.HipLibrary.parent_path()};
  // A ROCm from conda needs the C++ library that comes with it.
  Given.push_back("-L" + Here.HipLibrary.parent_path().string());
  std::set<std::string> Processors;
  for (const Gpu &Each : Here.Gpus)
    if (Processors.insert(Each.processor()).second)
      Given.push_back("--offload-arch=" + Each.processor() +
                      (Here.xnackIsOn() ? ":xnack+" : ""));
  if (!Here.xnackIsOn())
    Given.emplace_back("-fno-gpu-sanitize");
  // The other flags are what this ROCm needs, with checks or without.
  const ClangArguments User(Given);
  const Toolchain Tools = Toolchain::chosenBy(User);
  const KernelChecks Checks{CheckKind::Shadow, {}, {}};
  Arguments Command = compilerFlags(Parts, Tools, Checks, User);
  if (!WithChecks)
    std::erase_if(Command, [](const std::string &Flag) {
      return Flag == "-fsanitize=address" || Flag.starts_with("-Wl,-soname");
    });
  Command.insert(Command.begin(), {Tools.Compiler.Path, "--driver-mode=g++"});
  Command.insert(Command.end(), Given.begin(), Given.end());
  std::ranges::copy(overridingFlags(Parts, Tools, Checks, User),
                    std::back_inserter(Command));
  if (const Captured Result = capture(Command); !Result.Succeeded) {
    std::cout << Result.Output;
    throw Error(
        ExitStatus::Failure,
        "cannot build a HIP program for this GPU; clang's words are above");
  }
}

/// Prints the outcome, and returns whether it is the right one.
bool tryBug(const Bug &Planted, Arguments Command) {
  const Collector Reports;
  Command.emplace_back(Planted.Mode);
  const Captured Result = capture(Command);
  const std::vector<Finding> Errors = Reports.findings().Errors;
  if (Planted.Kind.empty() && Errors.empty() && Result.Succeeded) {
    std::cout << "silent\n";
    return true;
  }
  if (!Errors.empty() && Errors.front().Kind == Planted.Kind) {
    std::cout << "caught: " << Planted.Kind << '\n';
    return true;
  }
  std::cout << (Planted.Kind.empty() ? "FAILED" : "MISSED") << '\n'
            << Result.Output << '\n';
  return false;
}

} // namespace

unsigned plantBugs(const Machine &Here, const Arguments &Run, bool MayFault) {
  const TemporaryFolder Folder;
  const fs::path Checked = Folder.path() / "checked",
                 Plain = Folder.path() / "plain";
  build(Here, /*WithChecks=*/true, Checked);
  build(Here, /*WithChecks=*/false, Plain);
  // The user's options come last, so that the outcome is what the user gets.
  setVariable("ASAN_OPTIONS", "detect_device_leaks=1:" +
                                  getVariable("ASAN_OPTIONS").value_or(""));

  unsigned Failures = 0;
  for (const Bug &Planted : Bugs) {
    constexpr int TitleWidth = 34;
    std::cout << "  " << std::left << std::setw(TitleWidth) << Planted.Title
              << std::flush;
    const bool Rebuilt = Planted.Condition == Needs::Xnack ||
                         Planted.Condition == Needs::Rebuild;
    Arguments Command = Run;
    Command.insert(Command.end(), {"--", Rebuilt ? Checked : Plain});
    if (Planted.Condition == Needs::Xnack && !Here.xnackIsOn())
      std::cout << "not tried: it needs XNACK\n";
    else if (Planted.Condition == Needs::LeaveToFault && !MayFault)
      std::cout << "not tried: it may disturb the GPU's other users; add "
                   "--gpu-fault\n";
    else
      Failures += static_cast<unsigned>(!tryBug(Planted, Command));
  }
  return Failures;
}

} // namespace amdgpu_asan
