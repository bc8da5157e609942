// What has become of the kernels that a run has launched.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_REPORT_LAUNCH_TALLY_H
#define AMDGPU_ASAN_REPORT_LAUNCH_TALLY_H

#include "asan/report/asan_run_protocol.h"

#include <array>
#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace amdgpu_asan {

/// The counts as a report file has them.
struct KernelCounts {
  KernelCounts &operator+=(const KernelCounts &More);

  std::uint64_t Checked = 0, Unchecked = 0, Suppressed = 0, Failed = 0;
  bool IsComplete = true;
};

class LaunchTally {
public:
  using Counts = std::span<const long, __asan::kLaunchOutcomes>;

  void add(Counts More);
  void addUncounted(std::string_view Program) { Uncounted.emplace(Program); }
  /// Takes what follows kLaunchMark. A damaged line is ignored.
  void readLine(std::string_view Line);
  /// The lines that give a reader these counts.
  static std::string linesFor(Counts More);

  KernelCounts counts() const {
    return {checked(), unchecked(), suppressed(), failed(), isComplete()};
  }

  /// Why --require-checks fails the run. Empty if it does not.
  std::vector<std::string> unmetRequirements() const;

private:
  std::uint64_t checked() const { return count(__asan::kLaunchChecked); }
  std::uint64_t suppressed() const { return count(__asan::kLaunchSuppressed); }
  std::uint64_t failed() const { return count(__asan::kLaunchFailed); }
  /// Those that are suppressed are among them.
  std::uint64_t unchecked() const {
    return count(__asan::kLaunchUnchecked) + suppressed();
  }
  std::uint64_t launched() const { return checked() + unchecked(); }
  bool isComplete() const { return Uncounted.empty(); }
  std::uint64_t count(__asan::LaunchOutcome Outcome) const;

  /// They wrap around, since a process may take back what it has counted.
  std::array<std::uint64_t, __asan::kLaunchOutcomes> Sums{};
  std::array<std::set<std::string>, __asan::kLaunchOutcomes> Kernels;
  std::set<std::string> Uncounted;
};

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_REPORT_LAUNCH_TALLY_H
