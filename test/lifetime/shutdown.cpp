// The end of a lifetime, seen by the event, by hsa_shut_down, or by both.
// ROCm 7 always raises the event, so there "count" is the same as "both".
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %cxx_asan %s -o %t %rocr_shim %link_hsa
// RUN: %run %t by count clean-exit calls-when-closed nested same-addresses 2>&1 | count 0
// RUN: %run %t by both clean-exit calls-when-closed nested same-addresses 2>&1 | count 0
// RUN: %run %t by event clean-exit calls-when-closed nested same-addresses 2>&1 | count 0
// RUN: %run %t by count started-unseen 2>&1 | count 0
// RUN: not %run %t by count free-of-earlier 2>&1 | FileCheck %s -check-prefix=EARLIER
// RUN: not %run %t by event free-of-earlier 2>&1 | FileCheck %s -check-prefix=EARLIER
// RUN: %cxx_asan_shared %s -o %t.shared %rocr_shim %link_hsa
// RUN: %run %t.shared by count clean-exit by event clean-exit calls-when-closed 2>&1 | count 0

// RUN: %if !rocm-7 %{ %env_asan_opts=verbosity=1 %run %t by count calls-when-closed 2>&1 | grep amdgpu: | FileCheck %s -check-prefix=LOG -DHOW='the last hsa_shut_down' -implicit-check-not=amdgpu: %}
// RUN: %env_asan_opts=verbosity=1 %run %t by both calls-when-closed 2>&1 | grep amdgpu: | FileCheck %s -check-prefix=LOG -DHOW='the shutdown event' -implicit-check-not=amdgpu:
// LOG: amdgpu: HSA runtime found in {{.*}}libhsa-runtime64{{.*}}: HSA 1.{{[0-9]+}}
// LOG-NEXT: amdgpu: lifetime 1 started with {{[1-9]}} GPU(s)
// LOG-NEXT: amdgpu: shutdown event handler registered
// LOG-NEXT: amdgpu: HSA runtime shut down, seen by [[HOW]]
// LOG-NEXT: amdgpu: skipped hsa_amd_memory_pool_allocate: the HSA runtime is shut down
// LOG-NEXT: amdgpu: skipped hsa_amd_memory_pool_free: the HSA runtime is shut down
// LOG-NEXT: amdgpu: skipped hsa_amd_pointer_info: the HSA runtime is shut down
// LOG-NEXT: amdgpu: skipped hsa_amd_memory_pool_allocate 3 times in all
// LOG-NEXT: amdgpu: skipped hsa_amd_memory_pool_free 3 times in all
// LOG-NEXT: amdgpu: skipped hsa_amd_pointer_info 3 times in all
// RUN: %env_asan_opts=verbosity=2 %run %t by count nested 2>&1 | FileCheck %s -check-prefix=EACH
// EACH: amdgpu: allocate 100 bytes: [[BLOCK:0x[0-9a-f]+]], status 0x0
// EACH: amdgpu: free [[BLOCK]]

#include "hsa_test.h"
#include "rocr_shim.h"

#include <sanitizer/allocator_interface.h>

static bool isIntercepted;

static void chooseSignal() {
  const char *signal = nextArgument();
  shim::raiseShutdownEvent(!is(signal, "count"));
  isIntercepted = !is(signal, "event");
}

static void shutDown() {
  EXPECT_OK(isIntercepted ? hsa_shut_down() : shim::shutDown());
}

// Host frees recycle ASan's own quarantine, during the shutdown and after it.
static void churnHostMemory() {
  for (int i = 0; i < 300; ++i) {
    void *volatile block = malloc(MiB);
    free(block);
  }
}

static void cleanExit() {
  const Hsa hsa;
  for (int i = 0; i < 100; ++i)
    release(allocate(i % 2 ? hsa.vram : hsa.system, MiB));
  const long before = shim::callCount();
  churnHostMemory();
  EXPECT_EQ(shim::callCount(), before);
  EXPECT_EQ(shim::liveAllocationCount(), 100);

  shutDown();
  // The event alone comes too late for giving blocks back.
  EXPECT_EQ(shim::liveAllocationCount(), isIntercepted ? 0 : 100);
  churnHostMemory();
  __sanitizer_purge_allocator();
  EXPECT_EQ(shim::lateCallCount(), 0);
}

static void callsWhenClosed() {
  const Hsa hsa;
  char *block = allocate(hsa.vram, 100);
  shutDown();
  for (int i = 0; i < 3; ++i) {
    void *another = &another;
    hsa_amd_pointer_info_t info{sizeof info};
    EXPECT_EQ(hsa_amd_memory_pool_allocate(hsa.vram, 1, 0, &another),
              HSA_STATUS_ERROR_NOT_INITIALIZED);
    EXPECT_EQ(another, nullptr);
    EXPECT_EQ(hsa_amd_memory_pool_free(block),
              HSA_STATUS_ERROR_NOT_INITIALIZED);
    EXPECT_EQ(hsa_amd_pointer_info(block, &info, nullptr, nullptr, nullptr),
              HSA_STATUS_ERROR_NOT_INITIALIZED);
  }
  EXPECT_EQ(hsa_shut_down(), HSA_STATUS_ERROR_NOT_INITIALIZED);
  EXPECT_EQ(shim::lateCallCount(), 0);
}

static void expectLifetimeGoesOn(const Hsa &hsa) {
  char *block = allocate(hsa.vram, 100);
  shutDown();
  EXPECT(isPoisoned(block + 100));
  release(block);
  EXPECT(isPoisoned(block));
}

static void nested() {
  const Hsa outer, inner;
  expectLifetimeGoesOn(inner);
  shutDown();
}

static void startedUnseen() {
  EXPECT_OK(shim::init());
  expectLifetimeGoesOn(Hsa());
  EXPECT_OK(shim::shutDown());
}

static void sameAddresses() {
  constexpr size_t Size = 3 * MiB + 1;
  for (int lifetime = 0; lifetime < 3; ++lifetime) {
    const Hsa hsa;
    static char *blocks[100]; // More than the quarantine holds.
    for (char *&block : blocks) {
      block = allocate(hsa.vram, Size);
      EXPECT(!isPoisoned(block, Size) && isPoisoned(block + Size));
      EXPECT_EQ(__sanitizer_get_allocated_size(block), Size);
    }
    for (char *block : blocks)
      release(block);
    shutDown();
    for (char *block : blocks) {
      EXPECT(!isPoisoned(block - Page, Size + 2 * Page));
      EXPECT(!__sanitizer_get_ownership(block));
    }
  }
}

static void freeOfEarlier() {
  char *block = allocate(Hsa().vram, 100);
  shutDown();
  EXPECT(!isPoisoned(block + 100));
  EXPECT_OK(hsa_init());
  // EARLIER: ERROR: AddressSanitizer: attempting free on address from an earlier lifetime of the HSA runtime
  // EARLIER: in freeOfEarlier{{.*}}shutdown.cpp:[[@LINE+1]]
  release(block);
  // EARLIER: HSA runtime shut down by thread T0 here:
  // EARLIER: in freeOfEarlier{{.*}}shutdown.cpp:[[@LINE-7]]
  // EARLIER: previously allocated by thread T0 here:
  // EARLIER: in freeOfEarlier{{.*}}shutdown.cpp:[[@LINE-10]]
}

int main(int, char **argv) {
  return runModes(argv, {{"by", chooseSignal},
                         {"clean-exit", cleanExit},
                         {"calls-when-closed", callsWhenClosed},
                         {"nested", nested},
                         {"started-unseen", startedUnseen},
                         {"same-addresses", sameAddresses},
                         {"free-of-earlier", freeOfEarlier}});
}
