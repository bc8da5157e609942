//===-- asan_canary_report.cpp --------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A canary tells which bytes were written, but not by whom. So the report lists
// the kernels that can have done it.
//
//===----------------------------------------------------------------------===//

#include "asan/check/asan_canary_report.h"

#include "asan/asan_descriptions.h"
#include "asan/report/asan_place_text.h"
#include "asan/asan_errors.h"
#include "asan/kernel/asan_kernel_checks.h"
#include "asan/kernel/asan_kernel_launches.h"
#include "sanitizer_common/sanitizer_stackdepot.h"

namespace __asan {

static constexpr uptr kLaunchesShown = 8;

static void PrintHeadline(const char *bug_type, const CanaryFinding &finding) {
  const CanaryDamage &damage = finding.damage;
  Decorator d;
  Printf("%s", d.Error());
  Report("ERROR: AddressSanitizer: %s on address %p, found by a canary\n",
         bug_type, reinterpret_cast<void *>(damage.first));
  InternalScopedString values;
  for (uptr i = 0; i < damage.sample_size; i++)
    values.AppendF(" %02x", damage.sample[i]);
  Printf("%s%sWRITE changed %zu byte(s) in [%p,%p) to%s%s%s\n", d.Default(),
         d.Access(), damage.count, reinterpret_cast<void *>(damage.first),
         reinterpret_cast<void *>(damage.last + 1), values.data(),
         damage.count > damage.sample_size ? " ..." : "", d.Default());
}

static void PrintOccasion(CanaryOccasion occasion, const StackTrace &stack) {
  static const char *const kWhen[] = {
      "when the region was freed", "when the region left the quarantine",
      "after a kernel", "when the HSA runtime shut down", "at exit"};
  const char *when = kWhen[static_cast<uptr>(occasion)];
  if (occasion == CanaryOccasion::kExit) {
    Printf("found %s\n\n", when);
    return;
  }
  Printf("found %s, by thread %s here:\n", when,
         AsanThreadIdAndName(GetCurrentTidOrInvalid()).c_str());
  stack.Print();
  DescribeThread(GetCurrentThread());
}

static void PrintSuspects(const CanaryFinding &finding,
                          const LaunchedKernels &suspects) {
  if (suspects.names.empty() && suspects.complete) {
    Printf(
        "No kernel was launched through HIP since the canary was last intact. "
        "The write came from the host, a copy, or a kernel that was already "
        "running.\n\n");
  } else {
    Printf("Launched since the canary was last intact, newest first:\n");
    PrintKernelLaunchesSince(finding.innocent_launch, kLaunchesShown);
    if (!suspects.SoleKernel() && !flags()->device_canaries_after_kernel)
      Printf(
          "HINT: ASAN_OPTIONS=device_canaries_after_kernel=1 names the kernel "
          "that did it.\n\n");
  }
  if (finding.block.flags & DeviceBlock::kExported)
    Printf("The region is exported, so another process may have done it.\n\n");
  if (finding.block.IsHostMemory())
    Printf("Host code that is not instrumented may have done it too.\n\n");
}

static bool AreAllSuppressed(const LaunchedKernels &suspects) {
  for (const char *name : suspects.names)
    if (!IsKernelSuppressed(name))
      return false;
  return suspects.complete && !suspects.names.empty();
}

// A long overflow runs through its own redzone into the next block's.
static void PrintNeighbor(const CanaryFinding &finding) {
  const uptr addr = finding.damage.first;
  DeviceBlock neighbor;
  if (addr != finding.block.RealBeg() ||
      !GetDeviceAllocator().Find(addr - 1, &neighbor))
    return;
  Printf(
      "The change starts where the redzone does, so it may be an overflow of "
      "the region before:\n");
  PrintDeviceBlockDescription(neighbor, addr);
}

static void PrintSummary(const char *bug_type, const DeviceBlock &block,
                         const LaunchedKernels &suspects) {
  const char *kernel = suspects.SoleKernel();
  if (kernel && !block.IsHostMemory() &&
      !(block.flags & DeviceBlock::kExported)) {
    InternalScopedString summary;
    summary.AppendF("%s in %s", bug_type, DemangleKernelName(kernel));
    ReportErrorSummary(summary.data());
    return;
  }
  const StackTrace allocation =
      StackDepotGet(ViewDeviceChunk(block).GetAllocStackId());
  ReportErrorSummary(bug_type, &allocation);
}

void ReportChangedCanary(const CanaryFinding &finding) {
  const LaunchedKernels suspects(finding.innocent_launch);
  if (AreAllSuppressed(suspects))
    return;
  const ScopedHipCall *call = ScopedHipCall::Current();
  GET_STACK_TRACE_FATAL(call ? call->pc() : StackTrace::GetCurrentPc(),
                        call ? call->bp() : GET_CURRENT_FRAME());
  const uptr addr = finding.damage.first;
  const char *bug_type = finding.block.Contains(addr) ? "heap-use-after-free"
                                                      : "heap-buffer-overflow";
  const auto print = [&] {
    PrintHeadline(bug_type, finding);
    PrintOccasion(finding.occasion, stack);
    PrintDeviceBlockDescription(finding.block, addr);
    PrintNeighbor(finding);
    PrintSuspects(finding, suspects);
    PrintSummary(bug_type, finding.block, suspects);
  };
  ReportDeviceError({GetCurrentTidOrInvalid(), bug_type, addr, print},
                    /*fatal=*/false);
}

}  // namespace __asan
