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

enum class Needs : std::uint8_t {
  Nothing,
  Rebuild,
  KernelChecks,
  BoundsChecks,
  LeaveToFault
};

struct Bug {
  const char *Title;
  const char *Mode;
  Needs Condition;
  std::string_view Kind; ///< Empty if there must be no report.
};

constexpr std::array Bugs{
    Bug{"kernel reads past a block", "read", Needs::KernelChecks,
        "heap-buffer-overflow"},
    Bug{"kernel uses a freed block", "freed", Needs::KernelChecks,
        "heap-use-after-free"},
    Bug{"kernel writes past a global", "global", Needs::KernelChecks,
        "global-buffer-overflow"},
    Bug{"kernel writes past __shared__", "shared", Needs::BoundsChecks,
        "shared-buffer-overflow"},
    Bug{"kernel writes past a local array", "local", Needs::BoundsChecks,
        "stack-buffer-overflow"},
    Bug{"kernel jumps into another block", "jump", Needs::BoundsChecks,
        "heap-buffer-overflow"},
    Bug{"waves race on __shared__", "race", Needs::BoundsChecks, "data-race"},
    Bug{"kernel reads unwritten memory", "uninit", Needs::BoundsChecks,
        "use-of-uninitialized-value"},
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

/// Without checks, if there are none.
void build(const Machine &Here, const std::optional<KernelChecks> &Wanted,
           const fs::path &Program) {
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
  KernelChecks Checks = Wanted.value_or(KernelChecks{});
  if (Checks.Plugin)
    Checks.Modes.assign(CheckModes.begin(), CheckModes.end());
  if (!Wanted || !Here.canRun(Checks.Kind))
    Given.emplace_back("-fno-gpu-sanitize");
  // The other flags are what this ROCm needs, with checks or without.
  const ClangArguments User(Given);
  const Toolchain Tools = Toolchain::chosenBy(User);
  Arguments Command = compilerFlags(Parts, Tools, Checks, User);
  if (!Wanted)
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

/// Why the bug cannot be tried, or null.
const char *obstacleTo(const Bug &Planted, const Machine &Here, CheckKind Kind,
                       bool MayFault) {
  if (Planted.Condition == Needs::BoundsChecks && Kind != CheckKind::Bounds)
    return "it needs the bounds checks";
  if (Planted.Condition == Needs::KernelChecks && !Here.canRun(Kind))
    return "it needs the bounds checks, or XNACK";
  if (Planted.Condition == Needs::LeaveToFault && !MayFault)
    return "it may disturb the GPU's other users; add --gpu-fault";
  return nullptr;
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

unsigned plantBugs(const Machine &Here, const KernelChecks &Checks,
                   const Arguments &Run, bool MayFault) {
  const TemporaryFolder Folder;
  const fs::path Checked = Folder.path() / "checked",
                 Plain = Folder.path() / "plain";
  build(Here, Checks, Checked);
  build(Here, std::nullopt, Plain);
  // The user's options come last, so that the outcome is what the user gets.
  setVariable("ASAN_OPTIONS", "detect_device_leaks=1:" +
                                  getVariable("ASAN_OPTIONS").value_or(""));

  unsigned Failures = 0;
  for (const Bug &Planted : Bugs) {
    constexpr int TitleWidth = 34;
    std::cout << "  " << std::left << std::setw(TitleWidth) << Planted.Title
              << std::flush;
    const bool Rebuilt = Planted.Condition != Needs::Nothing &&
                         Planted.Condition != Needs::LeaveToFault;
    Arguments Command = Run;
    Command.insert(Command.end(), {"--", Rebuilt ? Checked : Plain});
    if (const char *Obstacle = obstacleTo(Planted, Here, Checks.Kind, MayFault))
      std::cout << "not tried: " << Obstacle << '\n';
    else
      Failures += static_cast<unsigned>(!tryBug(Planted, Command));
  }
  return Failures;
}

} // namespace amdgpu_asan
