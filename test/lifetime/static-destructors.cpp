// Frees and errors from static destructors, before and after the shutdown.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %cxx_asan %s -o %t %link_hsa
// RUN: %run %t free-then-shut-down 2>&1 | count 0
// RUN: %run %t shut-down-then-free 2>&1 | count 0
// RUN: not %run %t free-twice 2>&1 | FileCheck %s -DBUG=double-free
// RUN: not %run %t host-bug-after-shutdown 2>&1 | FileCheck %s -DBUG=heap-use-after-free
// RUN: %cxx_asan_shared %s -o %t %link_hsa
// RUN: %run %t shut-down-then-free 2>&1 | count 0
// RUN: not %run %t free-twice 2>&1 | FileCheck %s -DBUG=double-free
// CHECK: ERROR: AddressSanitizer: {{(attempting )?}}[[BUG]]
// CHECK: in AtExit::~AtExit()
// CHECK: freed by thread T0 here:
// CHECK: previously allocated by thread T0 here:
// CHECK: SUMMARY: AddressSanitizer: [[BUG]]

#include "hsa_test.h"

static char *block;

static void freeThenShutDown() {
  release(block);
  EXPECT_OK(hsa_shut_down());
}

static void shutDownThenFree() {
  EXPECT_OK(hsa_shut_down());
  EXPECT_EQ(hsa_amd_memory_pool_free(block), HSA_STATUS_ERROR_NOT_INITIALIZED);
  block = nullptr;
}

static void freeTwice() {
  release(block);
  release(block);
}

static void hostBugAfterShutdown() {
  freeThenShutDown();
  char *volatile freed = new char[1];
  delete[] freed;
  readByte(freed);
}

static struct AtExit {
  char **argv = nullptr;
  ~AtExit() {
    runModes(argv, {{"free-then-shut-down", freeThenShutDown},
                    {"shut-down-then-free", shutDownThenFree},
                    {"free-twice", freeTwice},
                    {"host-bug-after-shutdown", hostBugAfterShutdown}});
  }
} atExit;

int main(int, char **argv) {
  atExit.argv = argv;
  block = allocate(Hsa().vram, 100);
}
