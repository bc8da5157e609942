// Failed launches get a warning, and run counts what becomes of every launch.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// REQUIRES: sim

// RUN: %once %t.o %hip_asan -O1 -c %s
// RUN: %cxx_asan %t.o -o %t %link_hip
// RUN: %once %t.co %hip -O1 -nogpuinc --offload-device-only -DUNIT=module %S/../kernel/Inputs/units.hip
// DEFINE: %{run} = sh -c '"$@"; echo "status $?"' sh %amdgpu_asan run --sim=gpus=2 --report %t.json
// DEFINE: %{require} = %{run} --require-checks
// DEFINE: %{query} = %python %S/Inputs/query.py
// DEFINE: %{check} = > %t.out 2>&1 && %{query} %t.json kernels >> %t.out && \
// DEFINE:   cat %t.out 2>&1 | FileCheck %s --implicit-check-not=Sanitizer --implicit-check-not=amdgpu-asan: --check-prefix

#include "../hip/Inputs/hip_test.h"

#include <hip/hip_runtime.h>

#include <csignal>
#include <sys/time.h>

__global__ void put(int *to, int at) { to[at] = 1; }
__attribute__((no_sanitize("address"))) __global__ void exempt(int *to,
                                                               int at) {
  to[at] = 2;
}

static constexpr unsigned TooManyLanes = 2048;
static int *cell;
static int zero;
static void *arguments[] = {static_cast<void *>(&cell), &zero};

static void *handle(void (*kernel)(int *, int)) {
  return reinterpret_cast<void *>(kernel);
}

static void start() {
  if (!cell)
    cell = reinterpret_cast<int *>(pinnedBytes(sizeof(int)));
}

static void one() {
  start();
  put<<<1, 1>>>(cell, 0);
  EXPECT_OK(hipDeviceSynchronize());
}

// HIP's own kernels, and a capture that is never launched, do not count.
// RUN: %{require} -- %t idle %{check}=IDLE
// IDLE:      amdgpu-asan: --require-checks: no kernel ran
// IDLE-NEXT: status 1
// IDLE-NEXT: {"checked": 0, "complete": true, "failed": 0, "launched": 0, "suppressed": 0, "unchecked": 0}
static void idle() {
  start();
  char *block = deviceBytes(64);
  EXPECT_OK(hipMemset(block, 0, 32));
  EXPECT_OK(hipMemcpy(block + 32, block, 32, hipMemcpyDeviceToDevice));
  hipStream_t stream = newStream();
  instantiate(capture(stream, [&] { exempt<<<1, 1, 0, stream>>>(cell, 0); }));
}

// RUN: %{require} -- %t idle forms threads %{check}=GOOD
// GOOD:      status 0
// GOOD-NEXT: {"checked": 205, "complete": true, "failed": 0, "launched": 205, "suppressed": 0, "unchecked": 0}
static void forms() {
  one();
  EXPECT_OK(hipExtLaunchKernel(handle(put), 1, 1, arguments, 0, nullptr,
                               nullptr, nullptr, 0));
  EXPECT_OK(
      hipLaunchCooperativeKernel(handle(put), 1, 1, arguments, 0, nullptr));
  hipLaunchParams each[2];
  for (int device : {1, 0}) {
    EXPECT_OK(hipSetDevice(device));
    each[device] = {handle(put), 1, 1, arguments, 0, newStream()};
  }
  EXPECT_OK(hipExtLaunchMultiKernelMultiDevice(each, 2, 0));
}

static void threads() {
  std::signal(SIGALRM, [](int) {});
  const itimerval often{{0, 1000}, {0, 1000}};
  const itimerval never{};
  EXPECT_OK(setitimer(ITIMER_REAL, &often, nullptr));
  const auto work = [](int device) {
    EXPECT_OK(hipSetDevice(device));
    hipStream_t stream = newStream();
    for (int round = 0; round < 100; ++round)
      put<<<1, 1, 0, stream>>>(cell, 0);
    EXPECT_OK(hipStreamSynchronize(stream));
  };
  std::thread other(work, 1);
  work(0);
  other.join();
  EXPECT_OK(setitimer(ITIMER_REAL, &never, nullptr));
}

static hipGraph_t graphOf(void (*kernel)(int *, int), hipGraphNode_t *node,
                          hipKernelNodeParams *params) {
  *params = {};
  params->func = handle(kernel);
  params->gridDim = params->blockDim = 1;
  params->kernelParams = arguments;
  hipGraph_t graph = nullptr;
  EXPECT_OK(hipGraphCreate(&graph, 0));
  EXPECT_OK(hipGraphAddKernelNode(node, graph, nullptr, 0, params));
  return graph;
}

// RUN: %{require} -- %t graphs %{check}=GRAPHS
// GRAPHS:      amdgpu-asan: --require-checks: 2 of 11 launched kernel(s) went unchecked: 'exempt(int*, int)'
// GRAPHS-NEXT: status 1
// GRAPHS-NEXT: {"checked": 9, "complete": true, "failed": 0, "launched": 11, "suppressed": 0, "unchecked": 2}
static void graphs() {
  start();
  hipStream_t stream = newStream();
  hipGraphExec_t exec = instantiate(capture(stream, [&] {
    put<<<1, 1, 0, stream>>>(cell, 0);
    EXPECT_OK(hipMemsetAsync(cell, 0, sizeof(int), stream));
    put<<<1, 1, 0, stream>>>(cell, 0);
  }));
  for (int round = 0; round < 3; ++round)
    launch(exec, stream);

  hipGraphNode_t node = nullptr;
  hipKernelNodeParams params;
  hipGraph_t parent = nullptr;
  EXPECT_OK(hipGraphCreate(&parent, 0));
  EXPECT_OK(hipGraphAddChildGraphNode(&node, parent, nullptr, 0,
                                      graphOf(put, &node, &params)));
  launch(instantiate(parent), stream);

  // Each change is proved by what the kernel writes.
  exec = instantiate(graphOf(put, &node, &params));
  launch(exec, stream);
  params.func = handle(exempt);
  EXPECT_OK(hipGraphExecKernelNodeSetParams(exec, node, &params));
  launch(exec, stream);
  launch(exec, stream);
  EXPECT_EQ(*cell, 2);
  hipGraphExecUpdateResult result;
  hipGraphNode_t other = nullptr;
  EXPECT_OK(
      hipGraphExecUpdate(exec, graphOf(put, &other, &params), &other, &result));
  launch(exec, stream);
  EXPECT_EQ(*cell, 1);
  if (hipHas("hipGraphNodeSetEnabled")) {
    *cell = 0;
    EXPECT_OK(callHip("hipGraphNodeSetEnabled", exec, node, 0U));
    launch(exec, stream);
    EXPECT_EQ(*cell, 0);
  }
}

// RUN: %{require} --error-exitcode 7 -- %t one module %t.co %{check}=MODULE
// MODULE:      WARNING: AddressSanitizer: kernel 'moduleStore' is not checked
// MODULE-NEXT: amdgpu-asan: --require-checks: 3 of 4 launched kernel(s) went unchecked: 'moduleStore'
// MODULE-NEXT: status 7
// MODULE-NEXT: {"checked": 1, "complete": true, "failed": 0, "launched": 4, "suppressed": 0, "unchecked": 3}
// RUN: echo kernel:moduleStore > %t.known
// RUN: %{require} --suppressions %t.known -- %t one module %t.co %{check}=KNOWN
// KNOWN:      WARNING: AddressSanitizer: kernel 'moduleStore' is not checked
// KNOWN-NEXT: status 0
// KNOWN-NEXT: {"checked": 1, "complete": true, "failed": 0, "launched": 4, "suppressed": 3, "unchecked": 3}
static void module() {
  hipModule_t loaded = nullptr;
  hipFunction_t function = nullptr;
  EXPECT_OK(hipModuleLoad(&loaded, nextArgument()));
  EXPECT_OK(hipModuleGetFunction(&function, loaded, "moduleStore"));
  hipStream_t stream = newStream();
  const auto store = [&] {
    EXPECT_OK(hipModuleLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream,
                                    arguments, nullptr));
  };
  store();
  // HIP 5.2 runs it at once, and leaves the graph empty.
  hipGraph_t graph = capture(stream, store);
  size_t nodes = 0;
  EXPECT_OK(hipGraphGetNodes(graph, nullptr, &nodes));
  if (nodes)
    launch(instantiate(graph), stream);
  store();
  EXPECT_OK(hipStreamSynchronize(stream));
}

// RUN: %{run} -- %t one fail %{check}=FAIL
// RUN: %env_asan_opts=warn_failed_launches=0 %{require} -- %t one fail %{check}=QUIET
// QUIET:      amdgpu-asan: --require-checks: 7 launch(es) failed: 'put(int*, int)'
// QUIET-NEXT: status 1
// QUIET-NEXT: "failed": 7
static void fail() {
  // FAIL:      WARNING: AddressSanitizer: the launch of kernel 'put(int*, int)' fails with hipErrorInvalid{{.*}} ({{[0-9]+}}).{{$}}
  // FAIL-NEXT: launched by thread T0 here:
  // FAIL-NEXT: #0 {{.*}} in hipLaunchKernel
  // FAIL:      in fail{{.*}}require-checks.hip:[[@LINE+3]]
#pragma unroll
  for (int round = 0; round < 3; ++round)
    put<<<1, TooManyLanes>>>(cell, 0);
  EXPECT(hipGetLastError());
  EXPECT_OK(hipGetLastError());

  // FAIL: WARNING: AddressSanitizer: the launch of kernel 'put(int*, int)' fails
  // FAIL: in fail{{.*}}require-checks.hip:[[@LINE+1]]
  put<<<1, TooManyLanes>>>(cell, 0);

  // FAIL: WARNING: AddressSanitizer: the launch of kernel 'put(int*, int)' fails
  // FAIL: in hipLaunchCooperativeKernel
  const hipError_t error = hipLaunchCooperativeKernel(
      handle(put), 1, TooManyLanes, arguments, 0, nullptr);
  EXPECT(error);
  EXPECT_EQ(hipGetLastError(), error);

  // FAIL: WARNING: AddressSanitizer: the launch of an unknown kernel fails
  // FAIL: in hipModuleLaunchKernel
  EXPECT(hipModuleLaunchKernel(nullptr, 1, 1, 1, 1, 1, 1, 0, nullptr, arguments,
                               nullptr));
  // FAIL: WARNING: AddressSanitizer: the launch of a graph fails
  // FAIL: in hipGraphLaunch
  EXPECT(hipGraphLaunch(nullptr, nullptr));
  // FAIL:      status 0
  // FAIL-NEXT: {"checked": 1, "complete": true, "failed": 7, "launched": 1, "suppressed": 0, "unchecked": 0}
}

// The code is for another GPU. HIP 5.2 aborts when it starts, and HIP 7 crashes
// in the launch.
// RUN: %if !rocm-5.2 %{ not %amdgpu_asan run --sim=arch=gfx1030 --require-checks -- sh -c '"$0" unwary; true' %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=OTHER-GPU %}
// OTHER-GPU: WARNING: AddressSanitizer: the launch of kernel 'put(int*, int)' fails with hipError{{.*}} built for another GPU
// OTHER-GPU: --require-checks: 1 launch(es) failed: 'put(int*, int)'
// OTHER-GPU: --require-checks: no kernel ran
static void unwary() { put<<<1, 1>>>(nullptr, 0); }

// No way of ending loses a count, and neither does a process that cannot reach
// the channel, nor a run inside the run.
// RUN: %{require} -- sh -c '"$0" one unchecked quit; "$0" one unchecked kill; \
// RUN:   AMDGPU_ASAN_REPORT_CHANNEL= "$0" one unchecked quit; "$1" run --sim --error-exitcode 3 -- "$0" one unchecked; \
// RUN:   "$0" unchecked overflow 2> /dev/null; true' %t %amdgpu_asan %{check}=ENDS
// ENDS:      amdgpu-asan: --require-checks: 5 of 10 launched kernel(s) went unchecked: 'exempt(int*, int)'
// ENDS-NEXT: status 1
// ENDS-NEXT: {"checked": 5, "complete": true, "failed": 0, "launched": 10, "suppressed": 0, "unchecked": 5}
static void unchecked() {
  start();
  exempt<<<1, 1>>>(cell, 0);
}

static void overflow() {
  put<<<1, 1>>>(cell, 1);
  EXPECT_OK(hipDeviceSynchronize());
}

// The program's own failure is kept.
// RUN: %{require} --report %t.sarif -- sh -c 'exit 5' | grep -x 'status 5'
// RUN: %{query} %t.sarif runs.0.properties.kernels.launched runs.0.properties.unmet_requirements | FileCheck %s --check-prefix=SARIF
// SARIF:      0
// SARIF-NEXT: ["no kernel ran"]
// RUN: %{require} --bare -- true 2>&1 | FileCheck %s --check-prefix=BARE
// BARE:      --require-checks needs the checks that --bare leaves out
// BARE-NEXT: status 2

// Nothing counts the kernels of a program whose runtime is that of 0.1.0.
// RUN: echo 'void __asan_init() {} void hsa_init() {} int main() {}' \
// RUN:   | %cc -x c - -rdynamic -Wl,--no-as-needed -o %t.old %link_hsa
// RUN: %{require} -- sh -c '"$0" one; "$0.old"' %t %{check}=OLD
// OLD:      amdgpu-asan: --require-checks: the kernels of these programs cannot be counted {{.*}}.old'
// OLD-NEXT: status 1
// OLD-NEXT: {"checked": 1, "complete": false,

int main(int /*argc*/, char **argv) {
  return runModes(argv, {{"one", one},
                         {"idle", idle},
                         {"forms", forms},
                         {"threads", threads},
                         {"graphs", graphs},
                         {"module", module},
                         {"fail", fail},
                         {"unwary", unwary},
                         {"unchecked", unchecked},
                         {"overflow", overflow},
                         {"quit", [] { _exit(0); }},
                         {"kill", [] { std::raise(SIGKILL); }}});
}
