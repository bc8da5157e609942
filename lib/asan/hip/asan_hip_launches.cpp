//===-- asan_hip_launches.cpp ---------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Runs the steps that each check needs before and after a kernel launch. HIP is
// asked about a kernel only at its first launch; later ones cost one lookup.
//
//===----------------------------------------------------------------------===//

#include "asan/hip/asan_hip_launches.h"

#include "asan/check/asan_canary.h"
#include "asan/check/asan_canary_launch.h"
#include "asan/core/asan_pieces.h"
#include "asan/core/asan_pool_shadow.h"
#include "asan/core/asan_stream_race_hooks.h"
#include "asan/core/asan_written_map.h"
#include "asan/hip/asan_hip_capture.h"
#include "asan/hip/asan_hip_kernel_pointers.h"
#include "asan/hip/asan_hip_pools.h"
#include "asan/hip/asan_hip_queued_frees.h"
#include "asan/hip/asan_hip_written.h"
#include "asan/kernel/asan_kernel_checks.h"
#include "asan/kernel/asan_kernel_exit.h"
#include "asan/kernel/asan_kernel_selection.h"
#include "asan/kernel/asan_running_work.h"

namespace __asan {

void NoteGraphKernel(const HipKernelParams &params) {
  const KnownKernel kernel = FindKernelOfNode(params.host_stub);
  if (DetectsStreamRaces())
    FollowGraphKernel(kernel.name, {params.args, params.extra});
}

// Whether the kernel's checks could find an error only if the queued frees take
// effect first. That holds the stream up, so it is avoided where it can be.
static bool MayReportQueuedFree(const KnownKernel &kernel,
                                const LaunchArguments &arguments) {
  if (!(kernel.name ? MayRunChecks(kernel.build) : KernelsAreChecked()))
    return false;
  if (!kernel.traits.uses_only_arguments || HasOwnPools())
    return true;
  bool may_report = false;
  const auto look_up = [&](uptr word) {
    may_report = may_report || AwaitsQueuedFrees(word);
  };
  return !ForEachArgumentWord(kernel.name, arguments, look_up) || may_report;
}

HipLaunch BeginKernelLaunch(const ScopedHipCall &call, Launchable what,
                            HipStream stream) {
  PollStreamMarkers();
  KernelLaunch launch = {};
  launch.stream = stream;
  launch.device = CurrentHipDevice();
  const StreamCapture capture(stream);
  launch.captured = capture.active();
  KnownKernel kernel = FindKernel(what, launch.device);
  const bool is_skipped = SkipsLaunch();
  // A captured kernel runs with its graph, whose launch may not be skipped.
  if (!is_skipped || launch.captured)
    NoteIfSelected(kernel);
  if (is_skipped)
    kernel.outcome = kLaunchSuppressed;
  launch.is_left_out = kernel.outcome == kLaunchSuppressed;
  launch.kernel = kernel.name;
  if (!(kernel.name ? IsBuiltWithChecks(kernel.build) : KernelsAreChecked()))
    PlantCanariesForUncheckedKernel();
  if (!launch.captured) {
    NoteLaunchBegins();
    PlantDueCanaries();
  }
  if (UNLIKELY(HasFreesInStreamOrder()) && !launch.captured &&
      MayReportQueuedFree(kernel, what.arguments))
    FinishFreesBeforeNextWork(stream);
  // A graph may have copies and host functions.
  if (what.kind == Launchable::kGraph)
    WriteLatePoison();
  if (UNLIKELY(WritesAreTracked()) && !launch.captured)
    NoteLaunchForWrites(stream, kernel.traits.notes_writes);
  if (DetectsStreamRaces() && what.kind != Launchable::kGraph)
    FollowKernelLaunch(launch, what.arguments);
  LogLaunch(&launch, call.pc(), call.bp());
  return {launch, LaunchAccount(call, what, kernel, stream, capture)};
}

void EndKernelLaunch(const HipLaunch &launch, HipError error) {
  LogEndOfLaunch(launch, error != kHipSuccess);
  launch.account.Settle(error);
  const bool runs = error == kHipSuccess && !launch.captured;
  if (!launch.captured)
    NoteLaunchEnds(launch.stream, runs);
  if (runs) {
    AwaitKernelsAtExit(launch.device);
    NoteLaunchForFrees(launch.stream, launch.device);
  }
  VerifyCanariesAfterLaunch(launch, runs);
}

}  // namespace __asan
