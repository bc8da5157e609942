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
#include "asan/kernel/asan_kernel_elf.h"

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

// The application is about to use this loaded kernel for the first time.
// Returns whether it is checked, and warns about the first that is not.
bool NoteApplicationKernel(const char *name, bool from_module);

// The same for a code object that the application has loaded through HSA.
void NotePlainCodeObject();

// A mode could not check all of the kernel that has this descriptor. Warns once
// for each cause.
void WarnOfUncheckedWorkgroups(UncheckedCause cause, uptr descriptor);

// The lifetimes of the HSA runtime.
void StartKernelChecks();
void ForgetKernelChecks();

}  // namespace __asan

#endif  // ASAN_KERNEL_CHECKS_H
