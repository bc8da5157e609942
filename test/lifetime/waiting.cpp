// The last hsa_shut_down waits for calls on other threads, but not for ever.
// Callbacks may call HSA again, and a forked child is left in peace.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %cxx_asan %s -o %t %rocr_shim %link_hsa
// RUN: %run %t slow-call reentry garbled-info 2>&1 | count 0
// RUN: %run(small_bar=1) %t fork-while-purging fork 2>&1 | count 0
// RUN: %run(small_bar=1) %t fork-and-exit
// RUN: %env_asan_opts=device_shutdown_timeout=1 %run %t stuck-call 2>&1 | FileCheck %s -implicit-check-not=ERROR
// CHECK: WARNING: AddressSanitizer: hsa_shut_down has waited 1 s (device_shutdown_timeout) for hsa_amd_memory_pool_allocate on another thread
// RUN: not %run %t garbled-report 2>&1 | FileCheck %s -check-prefix=GARBLED
// GARBLED: is located 0 bytes after 100-byte region

#include "hsa_test.h"
#include "on_threads.h"
#include "rocr_shim.h"

#include <sanitizer/allocator_interface.h>
#include <sanitizer/lsan_interface.h>

static std::atomic<bool> entered, mayLeave, hasLeft;

static void waitFor(const std::atomic<bool> &flag) {
  while (!flag)
    usleep(1000);
}

// Returns once the thread is inside ROCr.
static std::thread startBlockedAllocation(const Hsa &hsa) {
  shim::setHook([](const char *function) {
    if (is(function, "hsa_amd_memory_pool_allocate") &&
        !entered.exchange(true)) {
      waitFor(mayLeave);
      hasLeft = true;
    }
  });
  std::thread thread([&] {
    char *block = allocate(hsa.vram, 100);
    hsa_amd_memory_pool_free(block);
  });
  waitFor(entered);
  return thread;
}

static void slowCall() {
  const Hsa hsa;
  std::thread allocator = startBlockedAllocation(hsa);
  std::thread timer([] {
    usleep(100000);
    mayLeave = true;
  });
  EXPECT_OK(hsa_shut_down());
  EXPECT(hasLeft);
  allocator.join();
  timer.join();
  EXPECT_EQ(shim::lateCallCount(), 0);
}

static void stuckCall() {
  const Hsa hsa;
  std::thread allocator = startBlockedAllocation(hsa);
  EXPECT_OK(hsa_shut_down());
  EXPECT_EQ(hsa_shut_down(), HSA_STATUS_ERROR_NOT_INITIALIZED);
  mayLeave = true;
  allocator.join();
  const ScopedHsa again;
  char *block = allocate(again.vram, 100);
  EXPECT(isPoisoned(block + 100));
  release(block);
}

static hsa_amd_memory_pool_t vram;
static int reentries;

static void useHsa() {
  char *block = allocate(vram, 100);
  EXPECT_EQ(pointerInfo(block + 1).agentBaseAddress, block);
  release(block);
  __sanitizer_purge_allocator();
  ++reentries;
}

static void reentry() {
  const ScopedHsa hsa;
  vram = hsa.vram;

  char *block = allocate(vram, 100);
  EXPECT_OK(hsa_amd_register_deallocation_callback(
      block,
      [](void *freed, void *) {
        useHsa();
        EXPECT_EQ(hsa_amd_memory_pool_free(freed),
                  HSA_STATUS_ERROR_INVALID_ALLOCATION);
        EXPECT_OK(hsa_init());
        EXPECT_OK(hsa_shut_down());
      },
      nullptr));
  release(block);
  EXPECT_EQ(reentries, 1);

  EXPECT_OK(hsa_iterate_agents(
      [](hsa_agent_t, void *) { return useHsa(), HSA_STATUS_SUCCESS; },
      nullptr));
  constexpr uint32_t MemoryError = 2;
  EXPECT_OK(hsa_amd_register_system_event_handler(
      [](const hsa_amd_event_t *event, void *) {
        if (uint32_t{event->event_type} == MemoryError)
          useHsa();
        return HSA_STATUS_SUCCESS;
      },
      nullptr));
  EXPECT(shim::isHandled(MemoryError));

  reentries = 0;
  shim::setHook([](const char *) {
    static bool inHook;
    if (inHook)
      return;
    inHook = true;
    useHsa();
    inHook = false;
  });
  useHsa();
  shim::setHook(nullptr);
  EXPECT(reentries >= 3);
}

static void garbledInfo() {
  const ScopedHsa hsa;
  shim::garblePointerInfo();
  for (const bool fails : {false, true}) {
    shim::fail("hsa_amd_pointer_info", 0, fails ? 1000 : 0, HSA_STATUS_ERROR);
    char *volatile block = allocate(hsa.system, 100);
    hsa_amd_pointer_info_t info{sizeof info};
    EXPECT_EQ(hsa_amd_pointer_info(block, &info, nullptr, nullptr, nullptr),
              fails ? HSA_STATUS_ERROR : HSA_STATUS_SUCCESS);
    const long before = shim::callCount();
    EXPECT_OK(__lsan_do_recoverable_leak_check());
    EXPECT_EQ(shim::callCount(), before);
    release(block);
  }
}

static void garbledReport() {
  shim::garblePointerInfo();
  readByte(allocate(Hsa().vram, 100) + 100);
}

static void forkWhileAllocating() {
  const ScopedHsa hsa;
  char *inherited = allocate(hsa.system, 100);
  release(allocate(hsa.vram, 100));
  std::atomic<bool> done{false};
  onThreads(3, [&](int thread) {
    while (thread && !done)
      release(allocate(hsa.vram, thread * MiB));
    for (int round = 0; !thread && round < 20; ++round)
      expectSuccess(startChild([&] {
        const long before = shim::callCount();
        EXPECT(!isPoisoned(inherited - Page, 3 * Page));
        free(calloc(1, 300 * MiB));
        __sanitizer_purge_allocator();
        release(inherited);
        EXPECT_EQ(shim::callCount(), before);
      }));
    if (!thread)
      done = true;
  });
  release(inherited);
}

// The other thread holds the locks of the host's quarantine much of the time.
static void forkWhilePurging() {
  std::atomic<bool> done{false};
  std::thread purger([&] {
    while (!done)
      __sanitizer_purge_allocator();
  });
  for (int round = 0; round < 200; ++round)
    expectSuccess(startChild([] {
      alarm(20);
      __sanitizer_purge_allocator();
    }));
  done = true;
  purger.join();
}

// The child goes through the leak check, where its blocks are not mapped.
static void forkAndExit() {
  const ScopedHsa hsa;
  char *inherited = allocate(hsa.system, 100);
  expectSuccess(startChild([] { exit(EXIT_SUCCESS); }));
  release(inherited);
}

int main(int, char **argv) {
  return runModes(argv, {{"slow-call", slowCall},
                         {"stuck-call", stuckCall},
                         {"reentry", reentry},
                         {"garbled-info", garbledInfo},
                         {"garbled-report", garbledReport},
                         {"fork", forkWhileAllocating},
                         {"fork-while-purging", forkWhilePurging},
                         {"fork-and-exit", forkAndExit}});
}
