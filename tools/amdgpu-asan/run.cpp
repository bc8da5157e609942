// The subcommand run: sets up the environment, then becomes the program.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "commands.h"
#include "error.h"
#include "installation.h"
#include "launcher/protocol.h"
#include "rocm.h"
#include "sim/settings.h"
#include "toolchain.h"

#include <cstdlib>
#include <optional>
#include <string>
#include <string_view>

namespace amdgpu_asan {
namespace {

struct RunOptions {
  std::optional<std::string> SimulatorSettings;
  bool Bare = false;
  bool Help = false;
  Arguments Command;
};

RunOptions parseOptions(const Arguments &Args) {
  constexpr std::string_view SimWithSettings = "--sim=";
  RunOptions Options;
  auto Next = Args.begin();
  while (Next != Args.end() && Next->starts_with('-')) {
    const std::string &Option = *Next++;
    if (Option == "--")
      break;
    if (Option == "--bare") {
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
  if (Options.SimulatorSettings)
    List += ":" + Parts.simulator().string();
  setVariable("LD_PRELOAD", List);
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

  bool Xnack = true;
  if (Options.SimulatorSettings)
    Xnack = setUpSimulator(*Options.SimulatorSettings);
  else
    requireGpu();
  setVariableIfUnset("HSA_XNACK", Xnack ? "1" : "0");
  if (const auto Symbolizer = findSymbolizer())
    setVariableIfUnset("ASAN_SYMBOLIZER_PATH", absolute(*Symbolizer));
  setUpPreloading(Options);
  execute(std::move(Options.Command));
}

} // namespace amdgpu_asan
