// A block that skips the quarantine is remembered, until its addresses have another use.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %cxx_asan %s -o %t %link_hsa
// RUN: not %run %t read 2>&1 | FileCheck %s
// RUN: not %run %t copy 2>&1 | FileCheck %s
// RUN: not %run %t copy-vram 2>&1 | FileCheck %s
// RUN: %run %t reused 2>&1 | count 0

#include "hsa_test.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/syscall.h>

constexpr size_t Size = 1000 * MiB;

// CHECK: ERROR: AddressSanitizer: heap-use-after-free
// CHECK: is located 5 bytes inside of 1048576000-byte region
// CHECK-NEXT: freed by thread T0 here:
// CHECK: in freedBlock{{.*}}larger-than-quarantine.cpp:[[@LINE+5]]
// CHECK: previously allocated by thread T0 here:
// CHECK: in freedBlock{{.*}}larger-than-quarantine.cpp:[[@LINE+2]]
static char *freedBlock(hsa_amd_memory_pool_t pool) {
  char *block = allocate(pool, Size);
  release(block);
  return block;
}

static void readFreed() { readByte(freedBlock(Hsa().system) + 5); }

static void copyFreed() {
  char byte = 0;
  hsa_memory_copy(&byte, freedBlock(Hsa().system) + 5, 1);
}

static void copyFreedVram() {
  const Hsa hsa;
  hsa.read(freedBlock(hsa.vram) + 5, 1);
}

static char *target;

static void *copyFromStack(void *) {
  char local[64] = {};
  EXPECT_OK(hsa_memory_copy(target, local, sizeof local));
  return nullptr;
}

static void reused() {
  const ScopedHsa hsa;
  target = allocate(hsa.system, Page);
  char *former = freedBlock(hsa.system);

  char *large = static_cast<char *>(calloc(1, Size / 2));
  const bool tookItsPlace = large + Size / 2 > former && large < former + Size;
  EXPECT(tookItsPlace);
  for (size_t offset = 0; offset < Size / 2; offset += 50 * MiB)
    EXPECT_OK(hsa_memory_copy(target, large + offset, Page));
  free(large);

  // A thread's stack comes from a system call that no interceptor sees.
  former = freedBlock(hsa.system);
  EXPECT_EQ(syscall(SYS_mmap, former, 8 * MiB, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED_NOREPLACE, -1, 0),
            former);
  EXPECT_OK(hsa_memory_copy(target, former, Page));
  pthread_attr_t attributes;
  EXPECT_OK(pthread_attr_init(&attributes));
  EXPECT_OK(pthread_attr_setstack(&attributes, former, 8 * MiB));
  pthread_t thread;
  EXPECT_OK(pthread_create(&thread, &attributes, copyFromStack, nullptr));
  EXPECT_OK(pthread_join(thread, nullptr));
  EXPECT_OK(pthread_attr_destroy(&attributes));
  release(target);
}

int main(int, char **argv) {
  return runModes(argv, {{"read", readFreed},
                         {"copy", copyFreed},
                         {"copy-vram", copyFreedVram},
                         {"reused", reused}});
}
