//===-- asan_kernel_reach.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What detect_stream_races needs to know of kernels: where their arguments are,
// and whether their checks look at the host's shadow.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_KERNEL_REACH_H
#define ASAN_KERNEL_REACH_H

#include "asan/asan_internal.h"
#include "asan/kernel/asan_kernel_code_objects.h"
#include "asan/kernel/asan_kernel_metadata.h"

namespace __asan {

// Call it for each code object that is loaded.
void LearnReachOfKernels(const CodeObject &object, ByteRange image);

// Fills in only the count and the sizes of the arguments. Returns false if the
// kernel is unknown, or if kernels of that name have different signatures.
bool FindKernelSignature(const char *name, KernelSignature *signature);

// Whether poison that is put at `addr` now could make a kernel report.
bool KernelsMayMeetPoisonAt(uptr addr, bool is_known_to_kernels);

}  // namespace __asan

#endif  // ASAN_KERNEL_REACH_H
