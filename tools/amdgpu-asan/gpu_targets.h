// The GPUs that kernels are compiled for, as in --offload-arch.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_GPU_TARGETS_H
#define AMDGPU_ASAN_GPU_TARGETS_H

#include <string>

namespace amdgpu_asan {

/// Whether the target's processor can run instrumented kernels.
bool canHaveXnack(const std::string &Target);

/// Adds :xnack+ to each of the comma-separated targets that can have it and
/// does not say. "native" stands for the GPUs of this machine.
std::string withXnack(const std::string &Targets);

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_GPU_TARGETS_H
