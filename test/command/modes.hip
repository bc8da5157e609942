// The modes reach the kernels as attributes, and only when asked for.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// DEFINE: %{modes} = -nogpuinc --offload-device-only -S -emit-llvm %s -o - | grep '^attributes.*amdgpu-flat-work-group-size' | FileCheck %s --implicit-check-not=amdgpu-asan-race --implicit-check-not=amdgpu-asan-uninit --check-prefixes
// RUN: %hip_asan %{modes}=CHECK
// RUN: %hip_asan --checks=race %{modes}=CHECK,RACE
// RUN: %hip_asan --checks=uninit,bounds,race %{modes}=CHECK,RACE,UNINIT
// RUN: env AMDGPU_ASAN_CHECKS=uninit %hip_asan -no-integrated-cpp %{modes}=CHECK,UNINIT

// CHECK: attributes
// RACE-SAME: "amdgpu-asan-race"
// UNINIT-SAME: "amdgpu-asan-uninit"
extern "C" __attribute__((global)) void empty() {}
