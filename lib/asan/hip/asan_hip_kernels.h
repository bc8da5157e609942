//===-- asan_hip_kernels.h --------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What the handles in HIP's launch calls stand for.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_KERNELS_H
#define ASAN_HIP_KERNELS_H

#include "asan/core/asan_hip_types.h"
#include "asan/hip/asan_hip_kernel_pointers.h"
#include "asan/kernel/asan_kernel_builds.h"
#include "asan/report/asan_run_protocol.h"

namespace __asan {

// What a launch call names.
struct Launchable {
  enum Kind : u8 { kHostStub, kModuleFunction, kGraph };

  Kind kind;
  const void *handle;
  LaunchArguments arguments = {};
};

struct KnownKernel {
  const char *name;  // Interned. Null if HIP does not know it.
  KernelBuild build;
  LaunchOutcome outcome;  // Of a launch that succeeds.
  HipError load_error;    // Why HIP does not know a host stub.
  // It was built with --checks=uninit. For a graph: all kernels so far were.
  bool notes_writes;
};

// Call these with no lock held. They warn of the first unchecked kernel.
KnownKernel FindKernel(Launchable what, int device);
// For what a graph's node holds, which may be of either kind.
KnownKernel FindKernelOfNode(const void *handle);

// The handles of kernels may be about to get new meanings.
void ForgetKernelHandles();

// HIP cannot name a kernel for which it has no code, so these keep the names
// that the program registers. `name` lasts as long as the fat binary.
void AddHostStub(const void *fat_binary, const void *stub, const char *name);
void RemoveHostStubs(const void *fat_binary);
// Interned. Null if it is no stub.
const char *NameOfHostStub(const void *stub);

}  // namespace __asan

#endif  // ASAN_HIP_KERNELS_H
