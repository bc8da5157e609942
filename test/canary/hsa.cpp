// device_canaries=1 covers blocks that come straight from HSA. A copy that the
// sanitizer does not see stands in for a kernel.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// RUN: %cxx_asan %s -o %t %link_hsa
// DEFINE: %{run} = %run(xnack=0,small_bar=1) %t
// DEFINE: %{options} = device_canaries=1:suppressions=%t.supp
// RUN: echo interceptor_name:hsa_memory_copy > %t.supp

#include "hsa_test.h"

#include <dlfcn.h>
#include <sanitizer/allocator_interface.h>

static void scribble(char *address) {
  const char zero = 0;
  EXPECT_OK(hsa_memory_copy(address, &zero, 1));
}

// RUN: %env_asan_opts=suppressions=%t.supp %{run} shutdown
// RUN: %env_asan_opts=%{options} not %{run} shutdown 2>&1 | FileCheck %s --check-prefix=SHUTDOWN
// SHUTDOWN: the first lifetime is over
// SHUTDOWN: ERROR: AddressSanitizer: heap-use-after-free
// SHUTDOWN: found when the HSA runtime shut down
// SHUTDOWN: is located 5 bytes inside of 10-byte region
static void shutdown() {
  for (const bool faulty : {false, true}) {
    const Hsa hsa;
    char *block = allocate(hsa.vram, 10);
    release(block);
    if (faulty)
      scribble(block + 5);
    EXPECT_OK(hsa_shut_down());
    std::fprintf(stderr, "the first lifetime is over\n");
  }
}

// The queue that the canaries use is held up by a copy of the program's.
// RUN: %env_asan_opts=%{options}:device_canary_timeout=2 not %{run} stalled 2>&1 | \
// RUN:   FileCheck %s --check-prefix=STALLED --implicit-check-not=Sanitizer:
// STALLED: WARNING: AddressSanitizer: a copy of canaries has waited 2 s
// STALLED-NEXT: the queue runs again
// STALLED: ERROR: AddressSanitizer: heap-buffer-overflow
// STALLED: is located 0 bytes after 30-byte region
// STALLED: SUMMARY: AddressSanitizer:
static void stalled() {
  const Hsa hsa;
  char *large = allocate(hsa.vram, 2 * MiB);
  hsa_signal_t gate{}, done{};
  EXPECT_OK(hsa_signal_create(1, 0, nullptr, &gate));
  EXPECT_OK(hsa_signal_create(1, 0, nullptr, &done));
  EXPECT_OK(hsa_amd_memory_async_copy(large, hsa.gpu, large + MiB, hsa.gpu, MiB,
                                      1, &gate, done));
  char *awaited = allocate(hsa.vram, 20);
  release(awaited);
  __sanitizer_purge_allocator();
  // Our copy may yet write there, so the addresses are not given out again.
  EXPECT(allocate(hsa.vram, 20) != awaited);
  std::fprintf(stderr, "the queue runs again\n");
  hsa_signal_store_screlease(gate, 0);
  for (int attempt = 0; attempt < 100; attempt++) {
    char *block = allocate(hsa.vram, 30);
    scribble(block + 30);
    release(block);
  }
}

// A library's constructor runs under the loader's lock.
// RUN: %cxx -DLIBRARY -shared -fPIC %s -o %t.so %link_hsa
// RUN: %env_asan_opts=%{options} not %{run} %t.so 2>&1 | FileCheck %s --check-prefix=LOADING
// LOADING-NOT: WARNING
// LOADING: ERROR: AddressSanitizer: heap-buffer-overflow
// LOADING: in dlopen
#ifdef LIBRARY
[[gnu::constructor]] static void load() {
  const Hsa hsa;
  char *block = allocate(hsa.vram, 10);
  scribble(block - 1);
  release(block);
}
#endif

int main(int, char **argv) {
  if (is(argv[1], "shutdown"))
    shutdown();
  else if (is(argv[1], "stalled"))
    stalled();
  else
    EXPECT(dlopen(argv[1], RTLD_NOW));
}
