// A job that the GPU does not finish holds the program up for a bounded time.
// A copy that the sanitizer does not see stands in for a kernel.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// RUN: %cxx -DGATE -shared -fPIC %s -o %t.so %hsa_include
// RUN: %cxx_asan %s -o %t %t.so %rocr_shim %link_hsa
// RUN: echo interceptor_name:hsa_memory_copy > %t.supp
// DEFINE: %{run} = %env_asan_opts=device_canaries=1:device_canary_timeout=1:suppressions=%t.supp \
// DEFINE:   not %run(xnack=0,small_bar=1) %t
// RUN: %{run} slow-kernel 2>&1 | FileCheck %s --implicit-check-not=Sanitizer:
// RUN: %{run} stalled-copy 2>&1 | FileCheck %s --implicit-check-not=Sanitizer:
// CHECK: WARNING: AddressSanitizer: a copy of canaries has waited 1 s
// CHECK-NEXT: the queue runs again
// CHECK: ERROR: AddressSanitizer: heap-buffer-overflow
// CHECK: is located 0 bytes after 30-byte region
// CHECK: SUMMARY: AddressSanitizer:

#include "hsa_test.h"
#include "rocr_shim.h"

#include <atomic>
#include <dlfcn.h>
#include <sanitizer/allocator_interface.h>

extern std::atomic<bool> waitsAreHeld;

// This lies between the sanitizer and ROCr, and makes a kernel seem slow.
#ifdef GATE

std::atomic<bool> waitsAreHeld;

hsa_signal_value_t hsa_signal_wait_scacquire(hsa_signal_t signal,
                                             hsa_signal_condition_t condition,
                                             hsa_signal_value_t value,
                                             uint64_t timeout,
                                             hsa_wait_state_t state) {
  while (waitsAreHeld)
    usleep(1000);
  static const auto next =
      reinterpret_cast<decltype(&hsa_signal_wait_scacquire)>(
          dlsym(RTLD_NEXT, "hsa_signal_wait_scacquire"));
  return next(signal, condition, value, timeout, state);
}

#else

template <class Resume>
static void goOnWhileStalled(const Hsa &hsa, Resume resume) {
  char *awaited = allocate(hsa.vram, 20);
  release(awaited);
  __sanitizer_purge_allocator();
  // Our job may yet write there, so the addresses are not given out again.
  EXPECT(allocate(hsa.vram, 20) != awaited);
  std::fprintf(stderr, "the queue runs again\n");
  resume();
  for (int attempt = 0; attempt < 100; attempt++) {
    char *block = allocate(hsa.vram, 30);
    const char zero = 0;
    EXPECT_OK(hsa_memory_copy(block + 30, &zero, 1));
    release(block);
  }
}

static void slowKernel() {
  const Hsa hsa;
  release(allocate(hsa.vram, 2 * MiB));
  waitsAreHeld = true;
  goOnWhileStalled(hsa, [] { waitsAreHeld = false; });
}

// Without a queue of their own, the canaries use one that a copy of the
// program's holds up.
static void stalledCopy() {
  const Hsa hsa;
  shim::fail("hsa_queue_create", 0, 1, HSA_STATUS_ERROR_OUT_OF_RESOURCES);
  char *large = allocate(hsa.vram, 2 * MiB);
  hsa_signal_t gate{}, done{};
  EXPECT_OK(hsa_signal_create(1, 0, nullptr, &gate));
  EXPECT_OK(hsa_signal_create(1, 0, nullptr, &done));
  EXPECT_OK(hsa_amd_memory_async_copy(large, hsa.gpu, large + MiB, hsa.gpu, MiB,
                                      1, &gate, done));
  goOnWhileStalled(hsa, [&] { hsa_signal_store_screlease(gate, 0); });
}

int main(int, char **argv) {
  return runModes(argv,
                  {{"slow-kernel", slowKernel}, {"stalled-copy", stalledCopy}});
}

#endif
