// One event handler for each lifetime, which takes no event but the shutdown.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %cxx_asan %s -o %t %rocr_shim %link_hsa
// RUN: %run %t racing-inits racing-rounds other-events failed-init 2>&1 | count 0
// RUN: %env_asan_opts=verbosity=1 %run %t failed-registration 2>&1 | FileCheck %s -implicit-check-not='not registered'
// CHECK: amdgpu: shutdown event handler not registered: status 0x1008; the next hsa_init tries again
// CHECK: amdgpu: shutdown event handler registered
// CHECK: amdgpu: the handler's registration failed 2 times in all

#include "hsa_test.h"
#include "on_threads.h"
#include "rocr_shim.h"

constexpr const char *Register = "hsa_amd_register_system_event_handler";

static void racingInits() {
  for (int lifetime = 0; lifetime < 6; ++lifetime) {
    shim::raiseShutdownEvent(lifetime % 2);
    const long before = shim::callCount(Register);
    onThreads(8, [](int) { EXPECT_OK(hsa_init()); });
    EXPECT_EQ(shim::callCount(Register), before + 1);
    onThreads(8, [](int) { EXPECT_OK(hsa_shut_down()); });
    EXPECT_EQ(hsa_shut_down(), HSA_STATUS_ERROR_NOT_INITIALIZED);
  }
}

static void racingRounds() {
  shim::raiseShutdownEvent(true);
  onThreads(3, [](int) {
    for (int round = 0; round < 10; ++round) {
      const ScopedHsa hsa;
      char *block = allocate(hsa.vram, 100);
      EXPECT(isPoisoned(block + 100));
      release(block);
      EXPECT(shim::handlerCount() <= 1);
    }
  });
  EXPECT_EQ(shim::lateCallCount(), 0);
  EXPECT_EQ(shim::liveAllocationCount(), 0);
}

static void otherEvents() {
  const ScopedHsa hsa;
  EXPECT_EQ(shim::handlerCount(), 1);
  constexpr uint32_t HardwareException = 1, MemoryError = 2, Future = 4;
  for (const uint32_t event : {HardwareException, MemoryError, Future})
    EXPECT(!shim::isHandled(event));
  release(allocate(hsa.vram, 1));
}

static void failedInit() {
  const long before = shim::callCount(Register);
  shim::fail("hsa_init", 0, 1, HSA_STATUS_ERROR_OUT_OF_RESOURCES);
  EXPECT_EQ(hsa_init(), HSA_STATUS_ERROR_OUT_OF_RESOURCES);
  EXPECT_EQ(shim::callCount(Register), before);
  otherEvents();
}

static void failedRegistration() {
  shim::fail(Register, 0, 2, HSA_STATUS_ERROR_OUT_OF_RESOURCES);
  const ScopedHsa first, second;
  EXPECT_EQ(shim::handlerCount(), 0);
  const ScopedHsa third, fourth;
  EXPECT_EQ(shim::handlerCount(), 1);
  EXPECT_EQ(shim::callCount(Register), 3);
}

int main(int, char **argv) {
  return runModes(argv, {{"racing-inits", racingInits},
                         {"racing-rounds", racingRounds},
                         {"other-events", otherEvents},
                         {"failed-init", failedInit},
                         {"failed-registration", failedRegistration}});
}
