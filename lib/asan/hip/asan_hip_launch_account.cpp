//===-- asan_hip_launch_account.cpp ---------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Counts a launch by its outcome, and warns if it fails.
//
//===----------------------------------------------------------------------===//

#include "asan/hip/asan_hip_launch_account.h"

#include "asan/core/asan_blocks.h"
#include "asan/report/asan_launch_counts.h"
#include "asan/report/asan_readable_names.h"
#include "asan/report/asan_warning.h"

namespace __asan {

static OwnHipFunction<const char *(HipError)> hipGetErrorName = {
    {"hipGetErrorName", {}}};

static LaunchCounts One(LaunchOutcome outcome) {
  LaunchCounts counts = {};
  counts.of[outcome] = 1;
  return counts;
}

// Updates the counts from the worst outcome to the best, so that a process that
// dies half way through does not seem to have done better than it did.
static void Recount(const LaunchCounts &before, const LaunchCounts &after) {
  for (uptr i = kLaunchOutcomes; i--;)
    CountLaunches(static_cast<LaunchOutcome>(i), after.of[i] - before.of[i]);
}

static bool MeansNoCodeForGpu(HipError error) {
  return error == kHipInvalidDeviceFunction || error == kHipInvalidImage ||
         error == kHipNoBinaryForGpu || error == kHipInvalidKernelFile;
}

LaunchAccount::LaunchAccount(const ScopedHipCall &call, Launchable what,
                             const KnownKernel &kernel, HipStream stream,
                             const StreamCapture &capture)
    : call_(&call), what_(what), kernel_(kernel), capture_(capture) {
  // HIP 7 crashes if a kernel has no code for the GPU, so the warning has to
  // come before the launch.
  const bool must_fail = MeansNoCodeForGpu(kernel.load_error) &&
                         HipIsAtLeast(7) && Name() &&
                         DeviceOfStream(stream) == CurrentHipDevice();
  if (LaunchesAreCounted() && (must_fail || !capture.active())) {
    counted_ = must_fail ? One(kLaunchFailed) : OfSuccess();
    Recount({}, counted_);
  }
  if (must_fail)
    ReportFailure(kernel.load_error);
}

void LaunchAccount::Settle(HipError error) const {
  if (UNLIKELY(error != kHipSuccess)) {
    Recount(counted_, One(kLaunchFailed));
    ReportFailure(error);
    return;
  }
  // Each version of HIP runs some launches at once, even during a capture.
  if (!LaunchesAreCounted() || capture_.NewNode(error))
    return;
  Recount(counted_, OfSuccess());
  if (what_.kind == Launchable::kGraph)
    NameKernelsOfGraph(what_.handle);
  else
    NameLaunchedKernel(kernel_.outcome, kernel_.name);
}

LaunchCounts LaunchAccount::OfSuccess() const {
  if (what_.kind != Launchable::kGraph)
    return what_.handle ? One(kernel_.outcome) : LaunchCounts{};
  const LaunchCounts of_graph = CountKernelsOfGraph(what_.handle);
  if (kernel_.outcome != kLaunchSuppressed)
    return of_graph;
  LaunchCounts skipped = {};
  for (const auto count : of_graph.of) skipped.of[kLaunchSuppressed] += count;
  return skipped;
}

const char *LaunchAccount::Name() const {
  return kernel_.name ? kernel_.name : NameOfHostStub(what_.handle);
}

void LaunchAccount::ReportFailure(HipError error) const {
  const char *name = Name();
  NameLaunchedKernel(kLaunchFailed, name);
  if (!flags()->warn_failed_launches)
    return;
  BufferedStackTrace stack;
  call_->Unwind(&stack);
  const Warning warning = {name, {{"launched", RecordStack(stack)}}};
  if (!IsNewWarning(warning))
    return;
  InternalScopedString headline;
  if (name)
    headline.AppendF("the launch of kernel '%s'", DemangleKernelName(name));
  else
    headline.AppendF("the launch of %s", what_.kind == Launchable::kGraph
                                             ? "a graph"
                                             : "an unknown kernel");
  const char *error_name = hipGetErrorName(error);
  headline.AppendF(" fails with %s (%d).", error_name ? error_name : "an error",
                   error);
  if (name && MeansNoCodeForGpu(error))
    headline.Append(
        " It may have been built for another GPU: see --offload-arch.");
  PrintWarning(warning, headline);
}

}  // namespace __asan
