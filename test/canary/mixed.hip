// A program with checked kernels has no canaries, until it launches a kernel
// that is not checked. Then its blocks get them, old and new.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// RUN: %hip_any_gpu -DLIBRARY -shared -fPIC %s -o %t.so %link_hip
// RUN: %hip_asan %s %t.so -o %t %link_hip

// RUN: %run(stats=1,small_bar=1) %t checked many 2> %t.many
// RUN: %run(stats=1,small_bar=1) %t checked 2> %t.few
// RUN: grep -o 'dispatches=[0-9]*' %t.many > %t.dispatches
// RUN: grep -wFf %t.dispatches %t.few

// RUN: %env_asan_opts=halt_on_error=0 %run(small_bar=1) %t unchecked 2>&1 | FileCheck %s
// CHECK: WARNING: AddressSanitizer: kernel 'plainStore(int*, int)' is not checked
// CHECK: ERROR: AddressSanitizer: heap-buffer-overflow {{.*}} found by a canary
// CHECK: is located 0 bytes after 4-byte region
// CHECK: SUMMARY: AddressSanitizer: heap-buffer-overflow in plainStore(int*, int)
// CHECK: ERROR: AddressSanitizer: heap-buffer-overflow {{.*}} found by a canary
// CHECK: is located 0 bytes after 8-byte region

// Pinned blocks get the pattern only at a launch, since the host is checked.
// RUN: %env_asan_opts=halt_on_error=0 %run(small_bar=1) %t pinned 2>&1 | FileCheck %s --check-prefix=PINNED
// PINNED: ERROR: AddressSanitizer: heap-buffer-overflow {{.*}} found by a canary
// PINNED: is located 0 bytes after 4-byte region
// PINNED: ERROR: AddressSanitizer: heap-use-after-free {{.*}} found by a canary
// PINNED: is located 4096 bytes inside of 8192-byte region

#include <hip/hip_runtime.h>

void launchUnchecked(int *data, int index);

#ifdef LIBRARY

__global__ void plainStore(int *data, int index) { data[index] = 1; }

void launchUnchecked(int *data, int index) {
  plainStore<<<1, 1>>>(data, index);
}

#else

#include "Inputs/kernels.h"

int main(int argc, char **argv) {
  int *old = deviceInts(1);
  storeAndWait(old, 0);
  // Without canaries, more blocks mean no more work for the GPU.
  for (int i = 0; argc > 2 && i < 5; i++)
    EXPECT_OK(hipFree(deviceInts(1)));
  if (is(argv[1], "unchecked")) {
    launchUnchecked(old, 1);
    EXPECT_OK(hipFree(old));
    launchUnchecked(deviceInts(2), 2);
  } else if (is(argv[1], "pinned")) {
    launchUnchecked(old, 0);
    int *pinned = nullptr;
    EXPECT_OK(hipDeviceSynchronize());
    EXPECT_OK(hipHostMalloc(&pinned, sizeof(int)));
    launchUnchecked(pinned, 1);
    EXPECT_OK(hipHostFree(pinned));
    EXPECT_OK(hipHostMalloc(&pinned, 2 * Page));
    EXPECT_OK(hipHostFree(pinned));
    launchUnchecked(pinned, Page / sizeof(int));
  }
}

#endif
