//===-- asan_launch_counts.cpp --------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Tells `amdgpu-asan run` the outcome of the program's launches, for its report
// files and for --require-checks. These functions do nothing unless the program
// runs under that command.
//
//===----------------------------------------------------------------------===//

#include "asan/report/asan_launch_counts.h"

#include "asan/core/asan_table.h"
#include "asan/report/asan_readable_names.h"
#include "asan/report/asan_report_copy.h"

namespace __asan {

namespace {
struct NamedKernel {
  uptr key;
  bool is_named[kLaunchOutcomes];
};
}  // namespace

static RecordTable<NamedKernel> named_kernels;

static void CopyLine(LaunchOutcome outcome, sptr change, const char *kernel) {
  InternalScopedString line;
  line.AppendF("%d %zd %s", outcome, change, kernel);
  CopyMarkedLine(kLaunchMark, line.data());
}

bool LaunchesAreCounted() { return ReportsAreCopied(); }

void CountLaunches(LaunchOutcome outcome, sptr change) {
  if (!change || !LaunchesAreCounted())
    return;
  if (long *counts = SharedLaunchCounts())
    __atomic_fetch_add(&counts[outcome], change, __ATOMIC_RELAXED);
  else
    CopyLine(outcome, change, "");
}

void NameLaunchedKernel(LaunchOutcome outcome, const char *kernel) {
  if (!kernel || !LaunchesAreCounted() ||
      (outcome != kLaunchUnchecked && outcome != kLaunchFailed))
    return;
  {
    const TableLock lock(&named_kernels);
    bool &is_named = named_kernels.FindOrAdd(kernel)->is_named[outcome];
    if (is_named)
      return;
    is_named = true;
  }
  CopyLine(outcome, 0, DemangleKernelName(kernel));
}

}  // namespace __asan
