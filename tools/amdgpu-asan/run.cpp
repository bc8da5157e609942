// The subcommand run: sets up the environment, then becomes the program.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "commands.h"
#include "error.h"
#include "files.h"
#include "installation.h"
#include "kernel_checks.h"
#include "launcher/protocol.h"
#include "report/collector.h"
#include "report/report_file.h"
#include "rocm.h"
#include "sim/settings.h"
#include "supervise.h"
#include "suppressions.h"
#include "toolchain.h"

#include <algorithm>
#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <iostream>
#include <optional>
#include <string>
#include <string_view>

namespace amdgpu_asan {
namespace {

struct RunOptions {
  std::optional<std::string> SimulatorSettings;
  std::optional<std::string> Report;
  std::optional<int> ErrorExitCode;
  Arguments Suppressions;
  bool RequireChecks = false;
  bool Bare = false;
  bool Help = false;
  Arguments Command;
};

int parseExitCode(const std::string &Text) {
  std::uint8_t Code = 0;
  const char *End = Text.data() + Text.size();
  if (const auto [Rest, Failure] = std::from_chars(Text.data(), End, Code);
      Failure != std::errc() || Rest != End)
    throw usageError("--error-exitcode takes a number from 0 to 255, not '" +
                     Text + "'");
  return Code;
}

RunOptions parseOptions(const Arguments &Args) {
  constexpr std::string_view SimWithSettings = "--sim=";
  RunOptions Options;
  auto Next = Args.begin();
  while (Next != Args.end() && Next->starts_with('-')) {
    const std::string &Option = *Next++;
    if (Option == "--")
      break;
    // For both NAME VALUE and NAME=VALUE.
    const std::string Name = Option.substr(0, Option.find('='));
    const auto Value = [&] {
      if (Name != Option)
        return Option.substr(Name.size() + 1);
      if (Next == Args.end() || Next->starts_with("--"))
        throw usageError(Name + " needs a value");
      return *Next++;
    };
    if (Name == "--report") {
      Options.Report = Value();
    } else if (Name == "--error-exitcode") {
      Options.ErrorExitCode = parseExitCode(Value());
    } else if (Name == "--suppressions") {
      Options.Suppressions.push_back(Value());
    } else if (Option == "--require-checks") {
      Options.RequireChecks = true;
    } else if (Option == "--bare") {
      Options.Bare = true;
    } else if (Option == "--help" || Option == "-h") {
      Options.Help = true;
    } else if (Option == "--sim" || Option.starts_with(SimWithSettings)) {
      // Repeated, the settings add up.
      std::string Settings = Options.SimulatorSettings.value_or("");
      if (Option != "--sim")
        Settings += (Settings.empty() ? "" : ",") +
                    Option.substr(SimWithSettings.size());
      Options.SimulatorSettings = Settings;
    } else {
      throw usageError("unknown option '" + Option + "' for run");
    }
  }
  Options.Command.assign(Next, Args.end());
  return Options;
}

/// Returns whether the simulated GPU has XNACK.
bool setUpSimulator(const std::string &Settings) {
  try {
    const bool HasXnack = amdgpu_sim::parseSettings(Settings).Xnack != 0;
    setVariable(amdgpu_sim::SettingsVariable, Settings);
    return HasXnack;
  } catch (const amdgpu_sim::SettingsError &Bad) {
    throw Error(ExitStatus::Usage, Bad.what());
  }
}

/// The launcher puts the ASan runtime in front of this list, process by
/// process. The simulator is last, since it stands in for the kernel.
void setUpPreloading(const RunOptions &Options) {
  unsetenv(RuntimeVariable);
  if (Options.Bare && !Options.SimulatorSettings)
    return;
  const Installation Parts = Installation::locate().forPreloading();
  if (!Options.Bare)
    setVariable(RuntimeVariable, Parts.sharedRuntime());
  std::string List = Parts.launcher();
  if (const auto UsersList = getVariable("LD_PRELOAD"))
    List += ":" + *UsersList;
  if (!Options.Bare && checksOfEnvironment().Kind == CheckKind::Bounds)
    List += ":" + Parts.hiprtcInterposer().string();
  if (Options.SimulatorSettings)
    List += ":" + Parts.simulator().string();
  setVariable("LD_PRELOAD", List);
}

void setUpEnvironment(const RunOptions &Options) {
  bool Xnack = true;
  if (Options.SimulatorSettings)
    Xnack = setUpSimulator(*Options.SimulatorSettings);
  else
    requireGpu();
  setVariableIfUnset("HSA_XNACK", Xnack ? "1" : "0");
  if (const auto Symbolizer = findSymbolizer())
    setVariableIfUnset("ASAN_SYMBOLIZER_PATH", absolute(*Symbolizer));
  applySuppressions(Options.Suppressions);
  setUpPreloading(Options);
}

/// A failure of the program's own says more than that of --require-checks.
Termination endOfRun(const RunOptions &Options, const RunRecord &Run) {
  Termination End = Run.End;
  if (Options.ErrorExitCode && !Run.Found.Errors.empty())
    End = {*Options.ErrorExitCode, 0};
  if (Run.UnmetRequirements.empty() || End.Status || End.Signal)
    return End;
  return {std::max(Options.ErrorExitCode.value_or(0), EXIT_FAILURE), 0};
}

Termination runAndCollect(const RunOptions &Options,
                          const std::optional<ReportFile> &Report) {
  const Collector Reports;
  const Termination End = supervise(Options.Command);
  RunRecord Run{Options.Command, End, Reports.findings(), {}};
  Reports.passToOuterRun();
  if (Options.RequireChecks)
    Run.UnmetRequirements = Run.Found.Kernels.unmetRequirements();
  if (Report && Report->mayBlock())
    acceptNewSignals();
  if (Report)
    Report->write(Run);
  for (const std::string &Unmet : Run.UnmetRequirements)
    std::cerr << "amdgpu-asan: --require-checks: " << Unmet << '\n';
  return endOfRun(Options, Run);
}

} // namespace

void run(const Arguments &Args) {
  RunOptions Options = parseOptions(Args);
  if (Options.Help) {
    printHelp({});
    return;
  }
  if (Options.Command.empty())
    throw usageError("nothing to run: name a program after 'run --'");
  if (Options.Bare && Options.RequireChecks)
    throw usageError(
        "--require-checks needs the checks that --bare leaves out");

  std::optional<ReportFile> Report;
  if (Options.Report)
    Report.emplace(*Options.Report);
  setUpEnvironment(Options);
  if (Report || Options.ErrorExitCode || Options.RequireChecks)
    endLike(runAndCollect(Options, Report));
  execute(std::move(Options.Command));
}

} // namespace amdgpu_asan
