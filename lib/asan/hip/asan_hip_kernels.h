//===-- asan_hip_kernels.h --------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Finds out which kernel a handle in a HIP launch stands for.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_KERNELS_H
#define ASAN_HIP_KERNELS_H

#include "asan/core/asan_hip_types.h"
#include "asan/hip/asan_hip_launch_arguments.h"
#include "asan/kernel/asan_kernel_builds.h"
#include "asan/report/asan_run_protocol.h"

namespace __asan {

// The kernel or graph that a launch call starts.
struct Launchable {
  enum Kind : u8 { kHostStub, kModuleFunction, kGraph };

  Kind kind;
  const void *handle;
  LaunchArguments arguments = {};
};

struct KnownKernel {
  const char *name;  // Interned. Null if HIP does not know it.
  KernelBuild build;
  LaunchOutcome outcome;  // How a successful launch is counted.
  HipError load_error;    // HIP's error if it could not load the kernel.
  // A graph or an unknown kernel counts as noting its writes if all kernels
  // seen so far do.
  KernelTraits traits;
};

// Call these with no lock held. They warn of the first unchecked kernel.
KnownKernel FindKernel(Launchable what, int device);
// For the handle in a kernel node, which may be a host stub or a hipFunction_t.
KnownKernel FindKernelOfNode(const void *handle);

// Call it for a kernel that skip_launches does not leave out. If check_kernels
// does not either, the warning that nothing was checked is not due.
void NoteIfSelected(const KnownKernel &kernel);

// Call it before device code is unloaded, after which handles may be reused for
// other kernels.
void ForgetKernelHandles();

// HIP cannot name a kernel for which it has no code, so these keep the names
// that the program registers. `name` lasts as long as the fat binary.
void AddHostStub(const void *fat_binary, const void *stub, const char *name);
void RemoveHostStubs(const void *fat_binary);
// Returns an interned name, or null if `stub` is not registered.
const char *NameOfHostStub(const void *stub);

}  // namespace __asan

#endif  // ASAN_HIP_KERNELS_H
