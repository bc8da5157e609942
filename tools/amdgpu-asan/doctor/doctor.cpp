// Says what can be checked on this machine and how to get the rest.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "commands.h"
#include "error.h"
#include "gpu_targets.h"
#include "machine.h"
#include "planting.h"
#include "rocm.h"
#include "sim/settings.h"
#include "toolchain.h"

#include <algorithm>
#include <filesystem>
#include <iomanip>
#include <iostream>
#include <string>

#include <sys/utsname.h>

namespace fs = std::filesystem;

namespace amdgpu_asan {
namespace {

void row(const std::string &Title, const std::string &Text) {
  constexpr int TitleWidth = 18;
  std::cout << "  " << std::left << std::setw(TitleWidth) << Title << Text
            << '\n';
}

/// Prints what `Look` returns, or else why it cannot; returns whether it could.
template <typename Function> bool rowOrCause(const char *Title, Function Look) {
  try {
    row(Title, Look());
    return true;
  } catch (const Error &Cause) {
    row(Title, std::string("NO: ") + Cause.what());
    return false;
  }
}

std::string describe(const KernelChecks &Checks) {
  if (Checks.Plugin)
    return *Checks.Plugin;
  return Checks.FallbackCause ? "NO: " + *Checks.FallbackCause
                              : "not used, since AMDGPU_ASAN_CHECKS=shadow";
}

/// Returns the checks that kernels get, or nothing if HIP programs cannot be
/// built.
std::optional<KernelChecks> printTools(const WantedChecks &Wanted) {
  std::cout << "\nTools\n";
  std::optional<Toolchain> Tools;
  const bool HasClang = rowOrCause("Compiler", [&] {
    Tools = Toolchain::chosenBy(ClangArguments({}));
    const fs::path &Path = Tools->Compiler.Path;
    const auto [Works, Said] = capture({Path, "--version"});
    const std::string FirstLine = Said.substr(0, Said.find('\n'));
    if (!Works)
      throw Error(ExitStatus::Failure, "clang does not start: " + FirstLine);
    return FirstLine + ", " + Path.string();
  });
  const bool HasRocm = Tools && rowOrCause("Device libraries", [&] {
                         Tools->requireKernels();
                         return Tools->DeviceLibraries.value_or("").string();
                       });
  std::optional<KernelChecks> Checks;
  if (HasClang && HasRocm)
    rowOrCause("Bounds pass", [&] {
      Checks =
          KernelChecks::obtain(Wanted, Installation::locate(), Tools->Compiler);
      return describe(*Checks);
    });
  row("Symbolizer",
      findSymbolizer().value_or(
          "NO: reports will have no source lines; install llvm-19"));
  return Checks;
}

void printSystem() {
  std::cout << "\nSystem\n";
  utsname System{};
  uname(&System);
  row("Kernel", std::string(System.sysname) + " " + System.release);
  for (const char *Name :
       {"ASAN_OPTIONS", "AMDGPU_ASAN_CHECKS", "HSA_XNACK", "ROCM_PATH",
        "HIP_PATH", "ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES",
        "HSA_OVERRIDE_GFX_VERSION", "LD_LIBRARY_PATH"})
    if (const auto Value = getVariable(Name))
      row("Environment", Name + ("=" + *Value));
}

const char *xnackStateOf(const Gpu &Device) {
  if (!canHaveXnack(Device.Target))
    return "no XNACK";
  return Device.xnackIsOn() ? "XNACK on" : "XNACK off";
}

void printRuntime(const Machine &Here, bool Simulated) {
  std::cout << (Simulated ? "\nROCm, on a simulated GPU\n" : "\nROCm\n");
  if (!Here.HipLibrary.empty())
    row("HIP", (Here.HipVersion.empty() ? "" : Here.HipVersion + ", ") +
                   fs::canonical(Here.HipLibrary).string());
  if (!Here.HsaLibrary.empty())
    row("ROCr", fs::canonical(Here.HsaLibrary).string());
  if (!Here.Complaints.empty())
    row("Problem", Here.Complaints);
  if (Here.Gpus.empty())
    return;
  row("Shutdown event",
      Here.hasShutdownEvent()
          ? "yes"
          : "no; shutdown is seen through hsa_shut_down, which loses no check");
  constexpr unsigned MiB = 1U << 20;
  unsigned Number = 0;
  for (const Gpu &Device : Here.Gpus)
    row("GPU " + std::to_string(Number++),
        Device.Target + ", " + xnackStateOf(Device) + ", " +
            (Device.HasLargeBar ? "large BAR, " : "small BAR, ") +
            std::to_string(Device.VramBytes / MiB) + " MiB" +
            (Device.Name.empty() ? "" : ", " + Device.Name));
}

std::string xnackRemedy(const Machine &Here, bool Simulated) {
  const auto Capable = [](const Gpu &Device) {
    return canHaveXnack(Device.Target);
  };
  if (std::ranges::none_of(Here.Gpus, Capable))
    return "this GPU has no XNACK";
  if (!std::ranges::all_of(Here.Gpus, Capable))
    return "XNACK is off while a GPU lacks it; hide that one with "
           "ROCR_VISIBLE_DEVICES";
  if (getVariable("HSA_XNACK") == "0")
    return "XNACK is off; unset HSA_XNACK, or set it to 1";
  if (Simulated)
    return "XNACK is off; use --sim=xnack=1";
  return "the driver keeps XNACK off; it needs a kernel with "
         "CONFIG_HSA_AMD_SVM, "
         "and on some GPUs amdgpu.noretry=0";
}

void printKernelChecks(const Machine &Here, CheckKind Kind, bool Simulated) {
  const std::string Built = "built with amdgpu-asan c++ --offload-arch=" +
                            Here.Gpus.front().processor();
  if (Kind == CheckKind::Bounds)
    row("In kernels", "yes, " + Built);
  else if (Here.xnackIsOn())
    row("In kernels", "shadow checks only, " + Built + ":xnack+");
  else
    row("In kernels",
        "NO: see Bounds pass under Tools; the shadow checks need XNACK, and " +
            xnackRemedy(Here, Simulated));
}

void printChecks(const Machine &Here, const std::optional<KernelChecks> &Checks,
                 bool Simulated) {
  std::cout << "\nChecks\n";
  const std::string CannotBuild = "NO: mend what is missing under Tools";
  if (Checks)
    printKernelChecks(Here, Checks->Kind, Simulated);
  else
    row("In kernels", CannotBuild);
  row("In host code", Checks ? "yes, built with amdgpu-asan c++" : CannotBuild);
  row("HSA calls", "yes, with no rebuild");
  row("GPU faults", "yes, with no rebuild");
  const bool HasHip = !Here.HipLibrary.empty();
  const char *NoHip = "NO: libamdhip64.so was not found; install "
                      "libamdhip64-dev, or set ROCM_PATH";
  row("HIP calls", HasHip ? "yes, with no rebuild" : NoHip);
  row("Canaries", HasHip
                      ? "yes, with no rebuild, wherever kernels are not checked"
                      : NoHip);
  row("Device leaks",
      HasHip ? "yes, with ASAN_OPTIONS=detect_device_leaks=1" : NoHip);
}

void requireValidSettings(const std::string &Settings) {
  try {
    amdgpu_sim::parseSettings(Settings);
  } catch (const amdgpu_sim::SettingsError &Bad) {
    throw Error(ExitStatus::Usage, Bad.what());
  }
}

} // namespace

void doctor(const Arguments &Args) {
  Arguments Run{fs::canonical("/proc/self/exe"), "run"};
  bool Simulated = false, MayFault = false;
  for (const std::string &Option : Args) {
    if (Option == "--help" || Option == "-h") {
      printHelp({});
      return;
    }
    if (Option == "--gpu-fault") {
      MayFault = true;
    } else if (Option == "--sim" || Option.starts_with("--sim=")) {
      if (Option != "--sim")
        requireValidSettings(Option.substr(Option.find('=') + 1));
      Simulated = true;
      Run.push_back(Option);
    } else {
      throw usageError("unknown option '" + Option + "' for doctor");
    }
  }

  const WantedChecks Wanted = checksOfEnvironment();
  printVersion({});
  printSystem();
  const std::optional<KernelChecks> Checks = printTools(Wanted);
  if (!Simulated)
    requireGpu();
  const Machine Here = Machine::probe(Run);
  printRuntime(Here, Simulated);
  if (Here.Gpus.empty())
    throw Error(ExitStatus::Failure,
                "ROCm finds no GPU; install a ROCm that supports yours, or set "
                "ROCM_PATH to it");
  printChecks(Here, Checks, Simulated);
  if (!Checks || Here.HipLibrary.empty())
    throw Error(ExitStatus::Failure,
                "no bugs can be planted until HIP programs can be built");

  std::cout << "\nPlanted bugs\n" << std::flush;
  if (const unsigned Failures =
          plantBugs(Here, *Checks, Run, Simulated || MayFault))
    throw Error(ExitStatus::BugMissed,
                std::to_string(Failures) +
                    " of the planted cases went wrong; attach all this output "
                    "to a bug report");
  std::cout << "\nEvery bug that was planted was caught.\n";
}

} // namespace amdgpu_asan
