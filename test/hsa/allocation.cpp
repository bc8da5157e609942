// The layout of blocks, and what a program gets when it cannot have one.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %cxx_asan %s -o %t %link_hsa
// RUN: %run %t layout introspection purge 2>&1 | count 0
// RUN: %run(small_bar=1) %t layout introspection purge 2>&1 | count 0
// RUN: %run(vram_mb=256) %t near-capacity tiny-pairs 2>&1 | count 0
// RUN: %run(vram_mb=256) %t no-room-for-redzones 2>&1 | FileCheck %s -check-prefix=BARE -implicit-check-not=WARNING
// RUN: %cxx %s -o %t.plain %link_hsa -DPLAIN
// RUN: %run_bare(vram_mb=256) %t.plain statuses > %t.expected
// RUN: %run(vram_mb=256) %t statuses | diff %t.expected -

#include "hsa_test.h"

#include <sanitizer/allocator_interface.h>
#include <sanitizer/asan_interface.h>

static void printStatus(hsa_amd_memory_pool_t pool, size_t size) {
  void *block = nullptr;
  const hsa_status_t status =
      hsa_amd_memory_pool_allocate(pool, size, 0, &block);
  EXPECT(status != HSA_STATUS_SUCCESS);
  EXPECT_EQ(block, nullptr);
  printf("%zu bytes: %#x\n", size, status);
}

static void statuses() {
  printStatus({1}, 100);
  hsa_amd_memory_pool_t stale;
  {
    const ScopedHsa hsa;
    stale = hsa.vram;
    for (const size_t size : {size_t{0}, 257 * MiB, SIZE_MAX / 2,
                              SIZE_MAX - 3 * Page, SIZE_MAX - Page})
      printStatus(hsa.vram, size);
    printStatus({0}, 100);
    printf("%#x\n", hsa_amd_memory_pool_allocate(hsa.vram, 1, 0, nullptr));
    char *most = allocate(hsa.vram, 200 * MiB);
    printStatus(hsa.vram, 100 * MiB);
    release(most);
  }
  printStatus(stale, 100);
  printf("%#x\n", hsa_amd_memory_pool_free(nullptr));
}

#ifndef PLAIN

static void layout() {
  const ScopedHsa hsa;
  for (const char *pool : {"vram", "system"}) {
    for (const size_t size : {size_t{1}, size_t{7}, size_t{8}, Page - 1, Page,
                              Page + 1, MiB, 2 * MiB, 3 * MiB, 4 * MiB}) {
      char *block = allocate(hsa.pool(pool), size);
      const bool isSlab = is(pool, "vram") && size % (2 * MiB) == 0;
      EXPECT_EQ(uintptr_t(block) % (isSlab ? 2 * MiB : Page), 0);
      EXPECT(!isPoisoned(block, size));
      EXPECT(isPoisoned(block + size) && isPoisoned(block + size + Page - 1));
      EXPECT(isSlab || (isPoisoned(block - 1) && isPoisoned(block - Page)));
      release(block);
      EXPECT(isPoisoned(block) && isPoisoned(block + size - 1));
    }
  }
}

static void introspection() {
  const ScopedHsa hsa;
  constexpr size_t Size = 3 * MiB + 5;
  char *block = allocate(hsa.vram, Size);
  EXPECT(__sanitizer_get_ownership(block));
  EXPECT(!__sanitizer_get_ownership(block + 1));
  EXPECT_EQ(__sanitizer_get_allocated_size(block), Size);
  EXPECT_EQ(__sanitizer_get_allocated_size_fast(block), Size);
  EXPECT_EQ(__sanitizer_get_allocated_begin(block + MiB), block);

  void *begin = nullptr, *frames[4];
  size_t size = 0;
  int thread = -1;
  EXPECT(
      is(__asan_locate_address(block + 9, nullptr, 0, &begin, &size), "heap"));
  EXPECT(begin == block && size == Size);
  EXPECT(__asan_get_alloc_stack(block, frames, 4, &thread) > 1 && thread == 0);

  const size_t before = __sanitizer_get_current_allocated_bytes();
  release(block);
  // ROCr's own thread may allocate a little meanwhile.
  const size_t freed = before - __sanitizer_get_current_allocated_bytes();
  EXPECT(Size - Page < freed && freed < Size + Page);
  EXPECT(!__sanitizer_get_ownership(block));
  EXPECT(__asan_get_free_stack(block, frames, 4, &thread) > 1);
}

static void purge() {
  const ScopedHsa hsa;
  char *block = allocate(hsa.vram, 100);
  release(block);
  EXPECT(isPoisoned(block));
  __sanitizer_purge_allocator();
  EXPECT(!isPoisoned(block - Page, 3 * Page));
}

static void nearCapacity() {
  const ScopedHsa hsa;
  for (size_t round = 0; round < 40; ++round) {
    const size_t size = (round % 2 ? 240 * MiB : 60 * MiB) + round;
    char *block = allocate(hsa.vram, size);
    EXPECT(isPoisoned(block + size));
    release(block);
  }
}

static void tinyPairs() {
  const ScopedHsa hsa;
  for (int round = 0; round < 1000000; ++round)
    release(allocate(hsa.vram, 1));
}

// BARE: WARNING: AddressSanitizer: no room for redzones around a device block of 268435456 bytes
static void noRoomForRedzones() {
  const ScopedHsa hsa;
  release(allocate(hsa.vram, MiB));
  for (int round = 0; round < 2; ++round)
    release(allocate(hsa.vram, 256 * MiB));
}

#endif

int main(int, char **argv) {
  return runModes(argv, {
                            {"statuses", statuses},
#ifndef PLAIN
                            {"layout", layout},
                            {"introspection", introspection},
                            {"purge", purge},
                            {"near-capacity", nearCapacity},
                            {"tiny-pairs", tinyPairs},
                            {"no-room-for-redzones", noRoomForRedzones},
#endif
                        });
}
