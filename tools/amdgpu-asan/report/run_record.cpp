// Sums up the runs of a report file.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "run_record.h"

#include <algorithm>
#include <set>

namespace amdgpu_asan {

/// A status says more than a signal, since a launcher ends the other ranks with
/// a signal when one has failed.
static int severityOf(const std::optional<Termination> &End) {
  if (End && End->Signal)
    return 1;
  return End && End->Status ? 2 : 0;
}

Invocation RunRecord::overall() const {
  if (Runs.size() == 1)
    return Runs.front();
  Invocation All;
  All.Command = Runs.front().Command;
  std::set<std::string> Unmet;
  for (const Invocation &Run : Runs) {
    All.Kernels += Run.Kernels;
    Unmet.insert(Run.UnmetRequirements.begin(), Run.UnmetRequirements.end());
    if (severityOf(Run.End) > severityOf(All.End))
      All.End = Run.End;
  }
  if (!All.End && std::ranges::all_of(Runs, [](const Invocation &Run) {
        return Run.End.has_value();
      }))
    All.End.emplace();
  All.UnmetRequirements.assign(Unmet.begin(), Unmet.end());
  return All;
}

} // namespace amdgpu_asan
