//===-- asan_kernel_checks.h ------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Tracks whether the application's kernels are checked, and warns if they are
// not.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_KERNEL_CHECKS_H
#define ASAN_KERNEL_CHECKS_H

#include "asan/asan_internal.h"
#include "asan/kernel/asan_kernel_builds.h"
#include "asan/kernel/asan_kernel_elf.h"
#include "asan/report/asan_run_protocol.h"

namespace __asan {

// Whether the program has instrumented kernels that can run, and it has used no
// other kernel so far. Lock-free.
bool KernelsAreChecked();

// Whether the program has instrumented kernels, even ones that cannot run.
// Lock-free.
bool HasInstrumentedKernels();

// Both are false until the HSA runtime has started and we have asked it.
bool XnackIsOn();
bool XnackIsOff();

// Call this when the program hands a code object or a bundle to a runtime. If
// the code is instrumented and needs XNACK that the GPUs lack, this warns,
// either at once or when the runtime starts.
void NoteDeviceCode(DeviceCodeSummary code, const char *where);

// Call this before the application uses a loaded kernel. Warns about the first
// kernel that was built without checks.
void NoteApplicationKernel(const char *name, KernelBuild build,
                           bool from_module);

// What a launch counts as, if it succeeds.
inline LaunchOutcome OutcomeOfLaunch(KernelBuild build, bool is_suppressed) {
  if (is_suppressed)
    return kLaunchSuppressed;
  return build == KernelBuild::kInstrumented ? kLaunchChecked
                                             : kLaunchUnchecked;
}

// Gives the same warning for a code object without checks that the application
// has loaded through HSA.
void NotePlainCodeObject();

// Call this if --checks=uninit or --checks=race could not check all workgroups
// of the kernel that has this descriptor. Warns once for each cause.
void WarnOfUncheckedWorkgroups(UncheckedCause cause, uptr descriptor);

// Call these at the start and at the end of each lifetime of the HSA runtime.
void StartKernelChecks();
void ForgetKernelChecks();

}  // namespace __asan

#endif  // ASAN_KERNEL_CHECKS_H
