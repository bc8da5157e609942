// Silence means checked: the first kernel that is not gets one warning.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// DEFINE: %{build} = %once %t.o %amdgpu_asan c++ --checks=shadow --rocm-path=/usr -I%inputs -O1 -c %s
// DEFINE: %{link} = %cxx_asan %t.o -o %t %link_hip
// DEFINE: %{check} = FileCheck %s --implicit-check-not=AddressSanitizer

// RUN: %amdgpu_asan c++ --checks=shadow --offload-arch=gfx90a -nogpuinc -fsyntax-only --offload-device-only %S/Inputs/bare.hip 2>&1 \
// RUN:   | FileCheck %s --check-prefix=BUILD
// BUILD: warning: ignoring '-fsanitize=address' option for offload arch 'gfx90a'{{.*}}xnack+

// RUN: %{build} --offload-arch=gfx90a -w && %{link}
// RUN: %run(xnack=1) %t launch 2>&1 | %{check} --check-prefix=TARGET
// TARGET: copied
// TARGET-NEXT: WARNING: AddressSanitizer: kernel 'first(int*)' is not checked: it was built without checks.
// RUN: %run(xnack=0) %t graph 2>&1 | %{check} --check-prefix=GPU
// GPU: WARNING: AddressSanitizer: kernel 'second(int*)' is not checked: it was built without checks.
// RUN: %env_asan_opts=warn_unchecked_kernels=0 %run(xnack=1) %t launch 2>&1 | %{check} --check-prefix=QUIET
// QUIET: copied

// RUN: %{build} --offload-arch=gfx90a:xnack+ --checks=bounds -fno-gpu-sanitize && %{link}
// RUN: %run(xnack=1) %t launch 2>&1 | %{check} --check-prefix=PLAIN
// PLAIN: WARNING: AddressSanitizer: kernel 'first(int*)' is not checked: it was built without checks.

// HIP 5.2 aborts when it has no code for the GPU, and HIP 7 crashes.
// RUN: %once %t.o %hip_asan -O1 -g0 -c %S/Inputs/store.hip && %{link} %link_hsa
// RUN: sh -c '"$@"; true' - %run(xnack=0) %t correct 2>&1 | FileCheck %s --check-prefix=NO-XNACK --implicit-check-not=gpu-memory-fault
// RUN: %{build} --offload-arch=gfx90a:xnack+ --offload-compress && %{link}
// RUN: sh -c '"$@"; true' - %run(xnack=0) %t launch 2>&1 | FileCheck %s --check-prefix=NO-XNACK
// NO-XNACK: WARNING: AddressSanitizer: the kernels of {{.*}} are instrumented and cannot run: the GPU runs without XNACK. {{.*}}HSA_XNACK=1

#include "Inputs/kernel_test.h"

__global__ void first(int *data) { *data = 1; }
__global__ void second(int *data) { *data = 2; }

static void launch() {
  // These run kernels of HIP's own.
  int *data = onDevice(2);
  EXPECT_OK(hipMemset(data, 0, sizeof(int)));
  EXPECT_OK(hipMemcpy(data + 1, data, sizeof(int), hipMemcpyDeviceToDevice));
  finish();
  say("copied");
  first<<<1, 1>>>(data);
  second<<<1, 1>>>(data);
  finish();
}

static void graph() {
  int *data = onDevice(1);
  void *args[] = {&data};
  hipKernelNodeParams params = {};
  params.func = reinterpret_cast<void *>(second);
  params.kernelParams = args;
  hipGraph_t graph;
  hipGraphNode_t node;
  hipGraphExec_t exec;
  EXPECT_OK(hipGraphCreate(&graph, 0));
  EXPECT_OK(hipGraphAddKernelNode(&node, graph, nullptr, 0, &params));
  EXPECT_OK(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0));
  EXPECT_OK(hipGraphLaunch(exec, nullptr));
  finish();
}

int main(int /*argc*/, char **argv) {
  return runModes(argv, {{"launch", launch}, {"graph", graph}});
}
