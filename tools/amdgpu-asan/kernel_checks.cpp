// Chooses what kernels are instrumented for.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "kernel_checks.h"

#include "error.h"
#include "pass_plugin.h"

#include <algorithm>
#include <string_view>

#include <llvm/ADT/StringExtras.h>

namespace amdgpu_asan {

static CheckKind parseChecks(const std::string &Origin,
                             const std::string &List) {
  bool Bounds = false, Shadow = false;
  llvm::SmallVector<llvm::StringRef> Names;
  llvm::StringRef(List).split(Names, ',');
  for (const llvm::StringRef Name : Names) {
    if (Name == "bounds")
      Bounds = true;
    else if (Name == "shadow")
      Shadow = true;
    else
      throw usageError(("unknown check '" + Name + "' in " + Origin + "=" +
                        List + "; the checks are bounds and shadow")
                           .str());
  }
  if (Bounds && Shadow)
    throw usageError(Origin + "=" + List +
                     " names both bounds and shadow; choose one");
  return Shadow ? CheckKind::Shadow : CheckKind::Bounds;
}

CheckKind checksOfEnvironment() {
  constexpr const char *Variable = "AMDGPU_ASAN_CHECKS";
  return parseChecks(Variable, getVariable(Variable).value_or("bounds"));
}

CheckKind takeChecksOption(Arguments &Args) {
  constexpr std::string_view Prefix = "--checks=";
  std::optional<CheckKind> Given;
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

KernelChecks KernelChecks::obtain(CheckKind Wanted, const Installation &Parts,
                                  const Clang &Compiler) {
  if (Wanted == CheckKind::Shadow)
    return {Wanted, {}, {}};
  try {
    return {Wanted, passPluginFor(Parts, Compiler), {}};
  } catch (const NoPassPlugin &Cause) {
    return {CheckKind::Shadow, {}, Cause.what()};
  }
}

} // namespace amdgpu_asan
