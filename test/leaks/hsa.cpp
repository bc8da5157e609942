// The program's leaks show, of host and of HSA memory. The runtime's do not.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %cxx_asan %s -o %t %link_hsa
// RUN: %run %t quiet 2>&1 | count 0
// RUN: %run %t quiet shut-down 2>&1 | count 0
// RUN: %run %t held-by-system-block 2>&1 | count 0
// RUN: %run(small_bar=1) %t lose system 123 keep-vram 2>&1 | count 0
// RUN: %env_asan_opts=device_memory_holds_pointers=0 not %run(small_bar=1) %t lose system 123 keep-vram 2>&1 | FileCheck %s -check-prefix=BLOCK -DSIZE=123
// RUN: not %run(small_bar=1) %t lose vram 123 2>&1 | FileCheck %s -check-prefix=BLOCK -DSIZE=123
// RUN: not %run %t lose vram 4194304 2>&1 | FileCheck %s -check-prefix=BLOCK -DSIZE=4194304
// RUN: not %run %t lose system 123 shut-down 2>&1 | FileCheck %s -check-prefix=BLOCK -DSIZE=123
// BLOCK: Direct leak of [[SIZE]] byte(s) in 1 object(s) allocated from:
// BLOCK-NEXT: in hsa_amd_memory_pool_allocate
// BLOCK: SUMMARY: AddressSanitizer: [[SIZE]] byte(s) leaked in 1 allocation(s).

// RUN: not %run %t in-callbacks keep-vram 2>&1 | FileCheck %s -check-prefix=CALLBACKS
// CALLBACKS-DAG: Direct leak of 11 byte(s)
// CALLBACKS-DAG: Direct leak of 22 byte(s)
// CALLBACKS-DAG: Direct leak of 33 byte(s)
// CALLBACKS: SUMMARY: AddressSanitizer: 66 byte(s) leaked in 3 allocation(s).

// RUN: %cxx_asan_shared %s -o %t %link_hsa
// RUN: %run %t quiet 2>&1 | count 0
// RUN: not %run %t lose vram 123 2>&1 | FileCheck %s -check-prefix=BLOCK -DSIZE=123

#include "hsa_test.h"

#include <thread>

// On a thread of its own, so that no stale copy of a pointer stays on a stack.
template <typename Body> static void leavingNoTrace(Body body) {
  std::thread(body).join();
}

static void quiet() {
  const Hsa hsa;
  hsa_queue_t *queue = nullptr;
  EXPECT_OK(hsa_queue_create(hsa.gpu, 64, HSA_QUEUE_TYPE_SINGLE, nullptr,
                             nullptr, 0, 0, &queue));
  char *block = allocate(hsa.vram, Page);
  hsa.write(block, pattern(Page));
  release(block);
  EXPECT_OK(hsa_queue_destroy(queue));
}

static void lose() {
  const Hsa hsa;
  const hsa_amd_memory_pool_t pool = hsa.pool(nextArgument());
  leavingNoTrace([&] { allocate(pool, nextNumber()); });
}

static char *volatile kept;

static void heldBySystemBlock() {
  const Hsa hsa;
  leavingNoTrace([&] {
    kept = allocate(hsa.system, 100);
    reinterpret_cast<void **>(kept)[3] = malloc(5);
    reinterpret_cast<void **>(kept)[4] = allocate(hsa.system, 6);
  });
}

static void leak(size_t size) {
  kept = static_cast<char *>(malloc(size));
  kept = nullptr;
}

static void inCallbacks() {
  leavingNoTrace([] {
    const Hsa hsa;
    hsa_iterate_agents(
        [](hsa_agent_t, void *) { return leak(11), HSA_STATUS_INFO_BREAK; },
        nullptr);
    char *block = hsa.pinned(1);
    hsa_amd_pointer_info_t info{sizeof info};
    uint32_t count = 0;
    hsa_agent_t *agents = nullptr;
    EXPECT_OK(hsa_amd_pointer_info(
        block, &info, [](size_t) { return malloc(22); }, &count, &agents));
    EXPECT_OK(hsa_amd_register_deallocation_callback(
        block, [](void *, void *) { leak(33); }, nullptr));
    release(block);
  });
}

int main(int, char **argv) {
  return runModes(argv, {{"quiet", quiet},
                         {"shut-down", [] { EXPECT_OK(hsa_shut_down()); }},
                         {"lose", lose},
                         {"keep-vram", [] { kept = allocate(Hsa().vram, 1); }},
                         {"held-by-system-block", heldBySystemBlock},
                         {"in-callbacks", inCallbacks}});
}
