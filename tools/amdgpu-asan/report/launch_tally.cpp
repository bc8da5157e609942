// What has become of the kernels that a run has launched.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "launch_tally.h"

#include <algorithm>

#include <llvm/ADT/StringRef.h>

using llvm::StringRef;

namespace amdgpu_asan {

KernelCounts &KernelCounts::operator+=(const KernelCounts &More) {
  Checked += More.Checked;
  Unchecked += More.Unchecked;
  Suppressed += More.Suppressed;
  Failed += More.Failed;
  IsComplete &= More.IsComplete;
  return *this;
}

void LaunchTally::add(Counts More) {
  for (std::size_t Outcome = 0; Outcome < More.size(); ++Outcome)
    Sums[Outcome] += More[Outcome];
}

void LaunchTally::readLine(std::string_view Line) {
  const auto [OutcomeText, Rest] = StringRef(Line).split(' ');
  const auto [ChangeText, Kernel] = Rest.split(' ');
  std::size_t Outcome = 0;
  std::int64_t Change = 0;
  if (OutcomeText.getAsInteger(10, Outcome) || Outcome >= Sums.size() ||
      ChangeText.getAsInteger(10, Change))
    return;
  Sums[Outcome] += Change;
  if (!Kernel.empty())
    Kernels[Outcome].emplace(Kernel);
}

std::string LaunchTally::linesFor(Counts More) {
  std::string Lines;
  for (std::size_t Outcome = 0; Outcome < More.size(); ++Outcome)
    Lines += __asan::kLaunchMark + std::to_string(Outcome) + " " +
             std::to_string(More[Outcome]) + " \n";
  return Lines;
}

std::uint64_t LaunchTally::count(__asan::LaunchOutcome Outcome) const {
  return std::max<std::int64_t>(static_cast<std::int64_t>(Sums[Outcome]), 0);
}

static std::string listOf(const std::set<std::string> &Names) {
  constexpr std::size_t MostListed = 10;
  std::string List;
  std::size_t Listed = 0;
  for (const std::string &Name : Names) {
    if (Listed++ == MostListed)
      return List + " and " + std::to_string(Names.size() - MostListed) +
             " more";
    List += (List.empty() ? ": '" : ", '") + Name + "'";
  }
  return List;
}

std::vector<std::string> LaunchTally::unmetRequirements() const {
  std::vector<std::string> Unmet;
  const std::uint64_t Unchecked = count(__asan::kLaunchUnchecked);
  if (Unchecked)
    Unmet.push_back(std::to_string(Unchecked) + " of " +
                    std::to_string(launched()) +
                    " launched kernel(s) went unchecked" +
                    listOf(Kernels[__asan::kLaunchUnchecked]));
  if (failed())
    Unmet.push_back(std::to_string(failed()) + " launch(es) failed" +
                    listOf(Kernels[__asan::kLaunchFailed]));
  if (!isComplete())
    Unmet.push_back("the kernels of these programs cannot be counted until "
                    "they are linked with this version's 'amdgpu-asan c++'" +
                    listOf(Uncounted));
  else if (!launched())
    Unmet.emplace_back("no kernel ran");
  else if (!checked() && !Unchecked)
    Unmet.emplace_back("no kernel ran but those that are suppressed");
  return Unmet;
}

} // namespace amdgpu_asan
