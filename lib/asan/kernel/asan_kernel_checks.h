//===-- asan_kernel_checks.h ------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What the rest of the runtime needs of the checks inside kernels.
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

// Whether the program has any, whether or not they can run. Lock-free.
bool HasInstrumentedKernels();

// Both are false until the HSA runtime has started and told us.
bool XnackIsOn();
bool XnackIsOff();

// The program hands a code object or a bundle to a runtime. Says so, now or
// when the runtime starts, if it is instrumented and the GPUs cannot run it.
void NoteDeviceCode(DeviceCodeSummary code, const char *where);

// The application is about to use this loaded kernel. Warns about the first
// that was built without checks.
void NoteApplicationKernel(const char *name, KernelBuild build,
                           bool from_module);

// What a launch counts as, if it succeeds.
inline LaunchOutcome OutcomeOfLaunch(KernelBuild build, bool is_suppressed) {
  if (is_suppressed)
    return kLaunchSuppressed;
  return build == KernelBuild::kInstrumented ? kLaunchChecked
                                             : kLaunchUnchecked;
}

// Warns likewise of a code object that the application has loaded through HSA.
void NotePlainCodeObject();

// A mode could not check all of the kernel that has this descriptor. Warns once
// for each cause.
void WarnOfUncheckedWorkgroups(UncheckedCause cause, uptr descriptor);

// The lifetimes of the HSA runtime.
void StartKernelChecks();
void ForgetKernelChecks();

}  // namespace __asan

#endif  // ASAN_KERNEL_CHECKS_H
