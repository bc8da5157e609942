// The GPUs that kernels are compiled for, as in --offload-arch.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "gpu_targets.h"

#include "error.h"
#include "process.h"
#include "toolchain.h"

#include <set>
#include <sstream>

namespace amdgpu_asan {

bool canHaveXnack(const std::string &Target) {
  return Target.starts_with("gfx9");
}

static std::string installedGpus() {
  const auto Tool = findLlvmTool("amdgpu-arch");
  const Captured Found = Tool ? capture({*Tool}) : Captured{};
  std::istringstream Lines(Found.Succeeded ? Found.Output : "");
  std::set<std::string> Seen;
  std::string Targets;
  for (std::string Name; Lines >> Name;)
    if (Name.starts_with("gfx") && Seen.insert(Name).second)
      Targets += (Targets.empty() ? "" : ",") + Name;
  if (Targets.empty())
    throw Error(ExitStatus::Failure,
                "no AMD GPU to compile for; name one, as in "
                "--offload-arch=gfx90a, which the simulated GPU is");
  return Targets;
}

std::string resolveNative(const std::string &Targets) {
  return Targets == "native" ? installedGpus() : Targets;
}

static std::string withXnack(const std::string &Targets) {
  std::istringstream List(Targets);
  std::string Result;
  for (std::string Target; std::getline(List, Target, ',');) {
    if (canHaveXnack(Target) && Target.find(":xnack") == std::string::npos)
      Target += ":xnack+";
    Result += (Result.empty() ? "" : ",") + Target;
  }
  return Result;
}

void addXnackToTargets(Arguments &Args) {
  for (std::string &Argument : Args)
    if (Argument.starts_with(TargetOption))
      Argument = std::string(TargetOption) +
                 withXnack(Argument.substr(TargetOption.size()));
}

} // namespace amdgpu_asan
