// A GPU memory fault is explained, and ends the run as other reports do.
// The program was built without a sanitizer.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// RUN: %hip_any_gpu %s -o %t %link_hip %link_hsa
// DEFINE: %{run} = not %run(xnack=0,small_bar=1,gpus=2) %t
// DEFINE: %{check} = FileCheck %s --check-prefixes=CHECK

#include "Inputs/kernels.h"

// CHECK: ERROR: AddressSanitizer:
// RELEASED-SAME: heap-use-after-free on amdgpu device 0 at address [[PAGE:0x[0-9a-f]+]]
// OVERFLOW-SAME: heap-buffer-overflow on amdgpu device 0
// PEER-SAME: gpu-memory-fault on amdgpu device 1
// QUARANTINED-SAME: heap-use-after-free on amdgpu device 1
// MANAGED-SAME: heap-use-after-free on amdgpu device 0
// FAR-SAME: gpu-memory-fault on amdgpu device 0
// CHECK-NEXT: GPU memory fault: page not present

// RUN: %{run} released 2>&1 | %{check},RELEASED
static void released() {
  int *data = deviceInts(128 * MiB);
  innocent<<<1, 1>>>(data);
  EXPECT_OK(hipFree(data));
  storeAndWait(data, 2 * KiB + 1);
}
// RELEASED: [[PAGE]] is located 8192 bytes inside of 536870912-byte region
// RELEASED-NEXT: freed by thread T0 here:
// RELEASED: in released(){{.*}}faults.hip:[[@LINE-5]]
// RELEASED: previously allocated by thread T0 here:
// RELEASED: in released(){{.*}}faults.hip:[[@LINE-9]]

// The first launch makes tables of ours, which may get the block's addresses.
// RUN: not %run(xnack=1) %t before-first-launch 2>&1 | FileCheck %s --check-prefix=FIRST
static void beforeFirstLaunch() {
  deviceInts(1);
  int *data = deviceInts(128 * MiB);
  EXPECT_OK(hipFree(data));
  storeAndWait(data, 2 * KiB);
}
// FIRST: ERROR: AddressSanitizer: heap-use-after-free
// FIRST: inside of 536870912-byte region

// With its redzones, the block fills the runtime's 4 MiB exactly.
// RUN: %{run} overflow 2>&1 | %{check},OVERFLOW
static void overflow() {
  constexpr long Count = (4 * MiB - 2 * Page) / sizeof(int);
  storeAndWait(deviceInts(Count), Count + Page / sizeof(int));
}
// OVERFLOW: The nearest region:
// OVERFLOW-NEXT: is located 4096 bytes after 4186112-byte region
// OVERFLOW-NEXT: allocated by thread T0 here:
// OVERFLOW: in overflow(){{.*}}faults.hip:[[@LINE-5]]

// RUN: %{run} peer 2>&1 | %{check},PEER
static void peer() {
  int *data = deviceInts(10);
  EXPECT_OK(hipSetDevice(1));
  storeAndWait(data, 0);
}
// PEER: is located 0 bytes inside of 40-byte region
// PEER: The region is memory of amdgpu device 0.
// PEER: Hint: the region is live, but this GPU has not been given such access

// RUN: %{run} quarantined 2>&1 | %{check},QUARANTINED
static void quarantined() {
  int *data = deviceInts(10);
  EXPECT_OK(hipFree(data));
  EXPECT_OK(hipSetDevice(1));
  storeAndWait(data, 0);
}
// QUARANTINED: is located 0 bytes inside of 40-byte region
// QUARANTINED-NEXT: freed by thread T0 here:

// RUN: %{run} managed 2>&1 | %{check},MANAGED
static void managed() {
  int *data = nullptr;
  EXPECT_OK(hipMallocManaged(&data, 12));
  EXPECT_OK(hipFree(data));
  storeAndWait(data, 0);
}
// MANAGED: is located 0 bytes inside of 12-byte region
// MANAGED-NEXT: freed by thread T0 here:

// RUN: %{run} host 2>&1 | %{check},HOST
static void host() {
  std::vector<int> data(10);
  storeAndWait(data.data(), 0);
}
// HOST: Hint: the address is in ordinary host memory.

// RUN: %{run} null 2>&1 | %{check},NULL
static void null() { storeAndWait(nullptr, 1); }
// NULL: Hint: address points to the zero page.

// RUN: %{run} shadow 2>&1 | %{check},SHADOW
static void shadow() { storeAndWait(nullptr, 0x80000000 / sizeof(int)); }
// SHADOW: Hint: the address is in ASan's shadow memory.

// RUN: %{run} far 2>&1 | %{check},FAR
static void far() { storeAndWait(deviceInts(1), -256 * long{MiB}); }
// FAR: The nearest region:
// FAR-NEXT: is located 1073741824 bytes before 4-byte region

// CHECK: Launched last, newest first:
// CHECK-NEXT: Kernel 'store(int*, long)'
// RELEASED: Kernel 'innocent(int*)'
// CHECK: SUMMARY: AddressSanitizer:
// CHECK-NEXT: ABORTING

// Neither an option nor a handler of the program's lets the run go on, since
// the GPU would run nothing more.
// RUN: %env_asan_opts=halt_on_error=0 not %run(xnack=0) %t handled 2>&1 | FileCheck %s --check-prefix=HANDLED --implicit-check-not=done
// HANDLED: SUMMARY: AddressSanitizer: gpu-memory-fault
// HANDLED-NEXT: ABORTING
static void handled() {
  deviceInts(1);
  EXPECT_OK(hsa_amd_register_system_event_handler(
      [](const hsa_amd_event_t *, void *) -> hsa_status_t { _exit(0); },
      nullptr));
  storeAndWait(nullptr, 0);
}

int main(int, char **argv) {
  return runScenarios(argv, {{"released", released},
                             {"before-first-launch", beforeFirstLaunch},
                             {"overflow", overflow},
                             {"peer", peer},
                             {"quarantined", quarantined},
                             {"managed", managed},
                             {"host", host},
                             {"null", null},
                             {"shadow", shadow},
                             {"far", far},
                             {"handled", handled}});
}
