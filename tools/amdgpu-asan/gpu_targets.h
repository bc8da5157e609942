// The GPUs that kernels are compiled for, as in --offload-arch.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_GPU_TARGETS_H
#define AMDGPU_ASAN_GPU_TARGETS_H

#include "process.h"

#include <string>
#include <string_view>

namespace amdgpu_asan {

inline constexpr std::string_view TargetOption = "--offload-arch=";

/// Whether the target's processor can run shadow checks.
bool canHaveXnack(const std::string &Target);

/// The comma-separated targets, where "native" stands for this machine's GPUs.
std::string resolveNative(const std::string &Targets);

/// Adds :xnack+ to each target that can have it and does not say.
void addXnackToTargets(Arguments &Args);

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_GPU_TARGETS_H
