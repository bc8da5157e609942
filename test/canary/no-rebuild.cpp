// The checks of HIP's calls, in an optimized program that was built without a
// sanitizer or frame pointers, on a GPU that has no XNACK and a small BAR.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// RUN: %cxx -O2 -fomit-frame-pointer %s -o %t %link_hip
// DEFINE: %{run} = %run(xnack=0,small_bar=1) %t
// RUN: %env_asan_opts=detect_device_leaks=1 %{run} correct 2>&1 | count 0
// RUN: %env_asan_opts=detect_device_leaks=1:halt_on_error=0 not %{run} faulty 2>&1 | FileCheck %s

#include "hsa_test.h"

#include <hip/hip_runtime_api.h>

// NOLINTNEXTLINE(bugprone-reserved-identifier)
extern "C" [[gnu::weak]] int __lsan_do_recoverable_leak_check();

int main(int, char **argv) {
  const bool faulty = is(argv[1], "faulty");
  void *block = nullptr, *managed = nullptr;
  EXPECT_OK(hipMalloc(&block, 100));
  EXPECT_OK(hipMallocManaged(&managed, 30, hipMemAttachGlobal));
  std::vector<char> host(faulty ? 99 : 100);

  (void)hipMemset(block, 0, faulty ? 101 : 100);
  // CHECK: ERROR: AddressSanitizer: heap-buffer-overflow
  // CHECK: in hipMemset
  // CHECK-NEXT: in main {{.*}}no-rebuild.cpp:[[@LINE-3]]
  // CHECK: is located 0 bytes after 100-byte region
  (void)hipMemcpy(block, host.data(), 100, hipMemcpyHostToDevice);
  // CHECK: ERROR: AddressSanitizer: heap-buffer-overflow
  // CHECK: is located 0 bytes after 99-byte region

  if (faulty)
    std::free(block);
  // CHECK: ERROR: AddressSanitizer: alloc-dealloc-mismatch
  EXPECT_OK(hipFree(block)); // NOLINT(*.Malloc)
  if (faulty)
    (void)hipFree(block);
  // CHECK: ERROR: AddressSanitizer: attempting double-free
  // CHECK: in main {{.*}}no-rebuild.cpp:[[@LINE-2]]
  // CHECK: freed by thread T0 here:
  // CHECK: in main {{.*}}no-rebuild.cpp:[[@LINE-6]]

  // LeakSanitizer would look for an array's cookie in a block of this size.
  static char *volatile kept[2];
  EXPECT_OK(hipMalloc(&block, sizeof(size_t)));
  kept[0] = static_cast<char *>(block);
  kept[1] = kept[0] + sizeof(size_t);
  EXPECT_OK(__lsan_do_recoverable_leak_check
                ? __lsan_do_recoverable_leak_check()
                : -1);
  EXPECT_OK(hipFree(kept[0]));

  if (!faulty)
    EXPECT_OK(hipFree(managed));
  // CHECK: 30 byte(s) leaked in 1 allocation(s)
}
