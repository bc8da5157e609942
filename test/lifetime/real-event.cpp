// ROCr's own shutdown event, with no shim: each lifetime has one registration and
// ends at one event, whether or not the last hsa_shut_down passes through us.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// REQUIRES: rocm-7

// RUN: %cxx_asan %s -o %t %link_hsa
// RUN: %env_asan_opts=verbosity=1 %run %t intercepted bypassed bypassed intercepted 2>&1 \
// RUN:   | grep -E 'amdgpu: (lifetime|shutdown|HSA runtime shut)|^program' \
// RUN:   | FileCheck %s -implicit-check-not=amdgpu: -implicit-check-not=program

// CHECK:      amdgpu: lifetime 1 started
// CHECK-NEXT: amdgpu: shutdown event handler registered
// CHECK-NEXT: amdgpu: HSA runtime shut down, seen by the shutdown event
// CHECK-NEXT: program got the event
// CHECK-NEXT: amdgpu: lifetime 2 started
// CHECK-NEXT: amdgpu: shutdown event handler registered
// CHECK-NEXT: amdgpu: HSA runtime shut down, seen by the shutdown event
// CHECK-NEXT: program got the event
// CHECK-NEXT: amdgpu: lifetime 3 started
// CHECK-NEXT: amdgpu: shutdown event handler registered
// CHECK-NEXT: amdgpu: HSA runtime shut down, seen by the shutdown event
// CHECK-NEXT: program got the event
// CHECK-NEXT: amdgpu: lifetime 4 started
// CHECK-NEXT: amdgpu: shutdown event handler registered
// CHECK-NEXT: amdgpu: HSA runtime shut down, seen by the shutdown event
// CHECK-NEXT: program got the event

#include "hsa_test.h"
#include "rocr_shim.h"

#include <sanitizer/allocator_interface.h>

// The sanitizer's handler was registered first, so it has already run.
static hsa_status_t onEvent(const hsa_amd_event_t *event, void *freed) {
  EXPECT_EQ(event->event_type, shim::ShutdownEvent);
  EXPECT(!isPoisoned(freed));
  std::fputs("program got the event\n", stderr);
  return HSA_STATUS_SUCCESS;
}

static void lifetime(decltype(&hsa_shut_down) lastShutDown) {
  const Hsa hsa;
  char *freed = allocate(hsa.vram, 100);
  {
    const ScopedHsa nested;
    release(freed);
  }
  EXPECT(isPoisoned(freed));
  EXPECT_OK(hsa_amd_register_system_event_handler(onEvent, freed));

  EXPECT_OK(lastShutDown());
  EXPECT(!__sanitizer_get_ownership(freed));
  __sanitizer_purge_allocator();
  EXPECT_EQ(hsa_amd_memory_pool_free(freed), HSA_STATUS_ERROR_NOT_INITIALIZED);
  EXPECT_EQ(hsa_shut_down(), HSA_STATUS_ERROR_NOT_INITIALIZED);
}

static void bypassed() {
  lifetime(reinterpret_cast<decltype(&hsa_shut_down)>(
      realFunction("hsa_shut_down")));
}

int main(int, char **argv) {
  return runModes(argv, {{"intercepted", [] { lifetime(hsa_shut_down); }},
                         {"bypassed", bypassed}});
}
