//===-- asan_canary_report.cpp --------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Makes a finding of a changed canary. A canary tells which bytes were written,
// but not by whom, so the finding lists the kernels that can have done it.
//
//===----------------------------------------------------------------------===//

#include "asan/check/asan_canary_report.h"

#include "asan/asan_stack.h"
#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_hip_calls.h"
#include "asan/kernel/asan_kernel_launches.h"
#include "asan/report/asan_report_finding.h"

namespace __asan {

void ReportChangedCanary(const ChangedCanary &canary) {
  const LaunchedKernels suspects(canary.innocent_launch);
  if (suspects.AreAllLeftOut())
    return;
  const ScopedHipCall *call = ScopedHipCall::Current();
  GET_STACK_TRACE_FATAL(call ? call->pc() : StackTrace::GetCurrentPc(),
                        call ? call->bp() : GET_CURRENT_FRAME());
  const DeviceBlock &block = canary.block;
  Finding finding = {};
  finding.detector = Finding::kCanary;
  finding.operation = Finding::kWrite;
  finding.address = canary.damage.first;
  finding.size = canary.damage.count;
  if (canary.occasion != CanaryOccasion::kExit)
    finding.stack = StackTrace(stack.trace, stack.size);
  PlaceInBlock(block, &finding.place);
  // A long overflow runs through its own redzone into the next block's.
  finding.place.has_neighbor =
      finding.address == block.RealBeg() &&
      GetDeviceAllocator().Find(finding.address - 1, &finding.place.neighbor);

  finding.canary = {canary.damage, canary.occasion,
                    !suspects.names.empty() || !suspects.complete,
                    suspects.SoleKernel() != nullptr};
  ListLaunchesSince(canary.innocent_launch, LaunchList::kCapacity,
                    &finding.launches);
  // Name the kernel only if no other writer is possible. The host can write to
  // host memory, and other processes to an exported block.
  if (!block.IsHostMemory() && !(block.flags & DeviceBlock::kExported))
    finding.kernel = suspects.SoleKernel();
  ReportFinding(finding);
}

}  // namespace __asan
