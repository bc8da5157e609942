// device_canaries=1 covers blocks that come straight from HSA. A copy that the
// sanitizer does not see stands in for a kernel.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// RUN: %cxx_asan %s -o %t %link_hsa
// DEFINE: %{run} = %run(xnack=0,small_bar=1) %t
// DEFINE: %{options} = device_canaries=1:suppressions=%t.supp
// RUN: echo interceptor_name:hsa_memory_copy > %t.supp

#include "hsa_test.h"

#include <dlfcn.h>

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
  else
    EXPECT(dlopen(argv[1], RTLD_NOW));
}
