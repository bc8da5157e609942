// The contents of a report file.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_REPORT_RUN_RECORD_H
#define AMDGPU_ASAN_REPORT_RUN_RECORD_H

#include "findings.h"
#include "process.h"

#include <optional>
#include <string>
#include <vector>

namespace amdgpu_asan {

/// One call of `amdgpu-asan run`.
struct Invocation {
  /// Keeps a merge from counting a run twice.
  std::string Id;
  Placement Place;
  Arguments Command;
  /// The working directory. Empty if it is not known.
  std::string Directory;
  /// Missing while the program runs, and if `run` was killed.
  std::optional<Termination> End;
  KernelCounts Kernels;
  /// Why --require-checks has failed the run.
  std::vector<std::string> UnmetRequirements;
};

struct RunRecord {
  /// What the runs come to together. It ends as the first one that has failed.
  Invocation overall() const;

  /// Never empty. There are several after a merge.
  std::vector<Invocation> Runs;
  std::vector<Finding> Errors;
  std::vector<Warning> Warnings;
};

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_REPORT_RUN_RECORD_H
