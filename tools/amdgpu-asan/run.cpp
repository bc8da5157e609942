// The subcommand run: sets up the environment, then becomes the program.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "commands.h"
#include "error.h"
#include "files.h"
#include "installation.h"
#include "kernel_checks.h"
#include "launcher/protocol.h"
#include "options.h"
#include "report/collector.h"
#include "report/keeper.h"
#include "report/rank_file.h"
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
    const std::string Name = nameOfOption(Option);
    const auto Value = [&] { return valueOfOption(Option, Next, Args.end()); };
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

/// The files that --report stands for. Outside a parallel job there is only the
/// one that the user has named.
struct ReportFiles {
  std::optional<ReportFile> OfRank, Named;
};

void prepareFiles(const std::string &Name, const Invocation &Run,
                  ReportFiles &Files) {
  if (const auto Own = claimRankFile(Name, Run.Place))
    Files.OfRank.emplace(*Own).write({{Run}, {}, {}});
  if (!Files.OfRank || isMeantForThisRank(Name, Run.Place))
    Files.Named.emplace(Name).clear();
}

RunRecord recordOf(Invocation Run, Findings Found) {
  Run.Kernels = Found.Kernels.counts();
  return {{std::move(Run)}, std::move(Found.Errors), std::move(Found.Warnings)};
}

/// A failure of the program's own says more than that of --require-checks.
Termination endOfRun(const RunOptions &Options, Termination End, bool HasErrors,
                     bool MeetsRequirements) {
  if (Options.ErrorExitCode && HasErrors)
    End = {*Options.ErrorExitCode, 0};
  if (MeetsRequirements || End.Status || End.Signal)
    return End;
  return {std::max(Options.ErrorExitCode.value_or(0), EXIT_FAILURE), 0};
}

Termination superviseAndSave(const Invocation &Run, const Collector &Reports,
                             const ReportFile &File) {
  const Keeper Saving(
      {.Progress = [&] { return Reports.amountReceived(); },
       .Save = [&] { File.write(recordOf(Run, Reports.findings(Run.Place))); },
       .CleanUp =
           [&] {
             Reports.passToOuterRun();
             Reports.removeFolder();
           }});
  return supervise(Run.Command);
}

Termination runAndCollect(const RunOptions &Options, Invocation Run,
                          const ReportFiles &Files) {
  const Collector Reports;
  const Termination End = Files.OfRank
                              ? superviseAndSave(Run, Reports, *Files.OfRank)
                              : supervise(Run.Command);
  waitForOrphans();
  Findings Found = Reports.findings(Run.Place);
  Reports.passToOuterRun();
  Run.End = End;
  if (Options.RequireChecks)
    Run.UnmetRequirements = Found.Kernels.unmetRequirements();
  const RunRecord Record = recordOf(Run, std::move(Found));
  if (Files.OfRank)
    Files.OfRank->write(Record);
  if (Files.Named && Files.Named->mayBlock())
    acceptNewSignals();
  if (Files.Named && Options.Report &&
      !isSharedWithOtherRanks(*Options.Report, Run.Place))
    Files.Named->write(Record);
  for (const std::string &Unmet : Run.UnmetRequirements)
    std::cerr << "amdgpu-asan: --require-checks: " << Unmet << '\n';
  return endOfRun(Options, End, !Record.Errors.empty(),
                  Run.UnmetRequirements.empty());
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

  Invocation Run;
  Run.Id = randomName();
  Run.Place = placementOfThisProcess();
  Run.Command = Options.Command;
  std::error_code Ignored;
  Run.Directory = std::filesystem::current_path(Ignored);
  ReportFiles Files;
  if (Options.Report)
    prepareFiles(*Options.Report, Run, Files);
  setUpEnvironment(Options);
  if (Options.Report || Options.ErrorExitCode || Options.RequireChecks)
    endLike(runAndCollect(Options, Run, Files));
  execute(std::move(Options.Command));
}

} // namespace amdgpu_asan
