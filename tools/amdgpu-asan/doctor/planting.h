// Plants one bug of each kind, and sees whether it is caught.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_DOCTOR_PLANTING_H
#define AMDGPU_ASAN_DOCTOR_PLANTING_H

#include "machine.h"
#include "process.h"

namespace amdgpu_asan {

/// Prints a line for each bug, and returns how many did not go as they should.
unsigned plantBugs(const Machine &Here, const KernelChecks &Checks,
                   const Arguments &Run, bool MayFault);

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_DOCTOR_PLANTING_H
