// malloc, printf and assert work in instrumented kernels, and malloc is checked.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// Each stack takes another shadow: clang's checks, ours with XNACK, and ours on a Radeon.
// DEFINE: %{radeon} = %amdgpu_asan run --sim=arch=gfx1030 --
// RUN: %hip_asan %if rocm-6.3 %{ -mcode-object-version=5 --rocm-device-lib-path=%rocm_lib/amdgcn/bitcode %} \
// RUN:   %if rocm-7 && sim %{ %for_radeon %} %if rocm-5.2 %{ --checks=shadow -fsanitize-recover=address %} -O2 %s -o %t %link_hip
// RUN: %env_asan_opts=halt_on_error=0 %if rocm-7 && sim %{ %{radeon} %} %else %{ %run %} \
// RUN:   %t correct streams bugs 2>&1 | FileCheck %s --implicit-check-not=ERROR
// RUN: not --crash %if rocm-7 && sim %{ %{radeon} %} %else %{ %run %} \
// RUN:   %t assert 2>&1 | FileCheck %s --check-prefix=ASSERT --implicit-check-not='ERROR: AddressSanitizer'

#include "Inputs/kernel_test.h"

#include <cassert>

// More blocks than the quarantine holds, of many sizes, and one that skips it.
__global__ void churn(unsigned *total) {
  for (unsigned round = 0; round < 20; ++round) {
    const unsigned size = round + threadIdx.x ? threadIdx.x + round : 20000;
    auto *block = static_cast<volatile char *>(malloc(size));
    assert(block && reinterpret_cast<size_t>(block) % 16 == 0);
    block[0] = 2;
    block[size - 1] = 1;
    atomicAdd(total, block[size - 1]);
    free(const_cast<char *>(block));
  }
  free(nullptr);
  if (threadIdx.x == 5)
    printf("%s %u\n", "item", +threadIdx.x);
}

static void correct() {
  auto *total = pinned<unsigned>(1);
  churn<<<1, 64>>>(total);
  finish();
  EXPECT_EQ(*total, 20 * 64);
  // CHECK: item 5
}

__global__ void speak(int round) { printf("round %d\n", round); }

__global__ void keepQuiet(int *data) { *data = 1; }

// HIP 5.2 listens only to the last queue that may call the host.
static void streams() {
  hipStream_t first, second;
  EXPECT_OK(hipStreamCreate(&first));
  EXPECT_OK(hipStreamCreate(&second));
  for (int round = 0; round < 2; ++round) {
    speak<<<1, 1, 0, first>>>(round);
    EXPECT_OK(hipStreamSynchronize(first));
    keepQuiet<<<1, 1, 0, second>>>(onDevice(1));
    EXPECT_OK(hipStreamSynchronize(second));
  }
  // CHECK: round 1
}

__global__ void misuse(int beyond) {
  auto *block = static_cast<volatile char *>(malloc(13));
  block[beyond] = 1;
  // CHECK:      ERROR: AddressSanitizer: heap-buffer-overflow on amdgpu
  // CHECK:      is located 0 bytes after 13-byte region
  // CHECK-NEXT: allocated by a kernel here:
  // CHECK-NEXT: #0 {{.*}} in misuse(int) {{.*}}services.hip:[[@LINE-5]]
  [[maybe_unused]] const char before = block[12 - beyond];
  // CHECK: ERROR: AddressSanitizer: heap-buffer-overflow on amdgpu
  // CHECK: is located 1 bytes before 13-byte region
  free(const_cast<char *>(block) + beyond - 5);
  // CHECK:      ERROR: AddressSanitizer: bad-free on amdgpu
  // CHECK-NEXT: FREE in workgroup id (0,0,0)
  // CHECK:      is located 8 bytes inside of 13-byte region
}

__global__ void allocate(char **slot) {
  *slot = static_cast<char *>(malloc(24));
}

__global__ void release(char **slot) { free(*slot); }

__global__ void touch(char **slot) { (*slot)[3] = 1; }

static void bugs() {
  misuse<<<1, 1>>>(13);
  auto *slot = onDevice<char *>(1);
  allocate<<<1, 1>>>(slot);
  release<<<1, 1>>>(slot);
  touch<<<1, 1>>>(slot);
  // CHECK:      ERROR: AddressSanitizer: heap-use-after-free on amdgpu
  // CHECK:      is located 3 bytes inside of 24-byte region
  // CHECK-NEXT: freed by a kernel here:
  // CHECK-NEXT: #0 {{.*}} in release(char**)
  // CHECK:      previously allocated by a kernel here:
  // CHECK-NEXT: #0 {{.*}} in allocate(char**)
  release<<<1, 1>>>(slot);
  // CHECK: ERROR: AddressSanitizer: attempting double-free on amdgpu
  // CHECK: SUMMARY: AddressSanitizer: double-free {{.*}} in release
  finish();
}

__global__ void insist(int answer) {
  assert(answer == 42);
  // ASSERT: services.hip:[[@LINE-1]]: {{.*}}answer == 42
}

static void failAssertion() {
  insist<<<1, 1>>>(1);
  finish();
}

int main(int /*argc*/, char **argv) {
  return runModes(argv, {{"correct", correct},
                         {"streams", streams},
                         {"bugs", bugs},
                         {"assert", failAssertion}});
}
