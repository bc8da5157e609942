// Chooses what kernels are instrumented for.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "kernel_checks.h"

#include "error.h"
#include "pass_plugin.h"

#include <algorithm>
#include <string_view>

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace amdgpu_asan {

static WantedChecks parseChecks(const std::string &Origin,
                                const std::string &List) {
  bool Bounds = false, Shadow = false;
  llvm::SmallVector<llvm::StringRef> Names;
  llvm::StringRef(List).split(Names, ',');
  for (const llvm::StringRef Name : Names) {
    const auto IsNamed = [&](const CheckMode *Mode) {
      return Name == Mode->Name;
    };
    if (Name == "bounds")
      Bounds = true;
    else if (Name == "shadow")
      Shadow = true;
    else if (std::ranges::none_of(CheckModes, IsNamed))
      throw usageError(("unknown check '" + Name + "' in " + Origin + "=" +
                        List +
                        "; the checks are bounds, race, uninit and shadow")
                           .str());
  }
  WantedChecks Wanted{Shadow ? CheckKind::Shadow : CheckKind::Bounds, {}};
  for (const CheckMode *Mode : CheckModes)
    if (llvm::is_contained(Names, Mode->Name))
      Wanted.Modes.push_back(Mode);
  if (Shadow && (Bounds || !Wanted.Modes.empty()))
    throw usageError(Origin + "=" + List + " names both " +
                     (Bounds ? "bounds" : Wanted.Modes.front()->Name) +
                     " and shadow; choose one");
  return Wanted;
}

WantedChecks checksOfEnvironment() {
  return parseChecks(ChecksVariable,
                     getVariable(ChecksVariable).value_or("bounds"));
}

WantedChecks takeChecksOption(Arguments &Args) {
  constexpr std::string_view Prefix = "--checks=";
  std::optional<WantedChecks> Given;
  for (auto Next = Args.begin(); Next != Args.end() && *Next != "--";) {
    if (*Next == "--checks" || *Next == Prefix)
      throw usageError("--checks needs a value, as in --checks=bounds");
    if (Next->starts_with(Prefix)) {
      Given = parseChecks("--checks", Next->substr(Prefix.size()));
      Next = Args.erase(Next);
    } else {
      ++Next;
    }
  }
  return Given ? *Given : checksOfEnvironment();
}

KernelChecks KernelChecks::obtain(const WantedChecks &Wanted,
                                  const Installation &Parts,
                                  const Clang &Compiler) {
  if (Wanted.Kind == CheckKind::Shadow)
    return {Wanted.Kind, {}, {}};
  try {
    return {Wanted.Kind, passPluginFor(Parts, Compiler), {}, Wanted.Modes};
  } catch (const NoPassPlugin &Cause) {
    return {CheckKind::Shadow, {}, Cause.what()};
  }
}

} // namespace amdgpu_asan
