// The ranges of copies, fills and locks, on host and device memory alike.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %cxx_asan %s -o %t %link_hsa %if !rocm-5.2 %{ -DHAS_ENGINES %} %if rocm-7 %{ -DHAS_FILES %}
// RUN: %run(small_bar=1) %t correct 2>&1 | count 0
// RUN: not %run %t copy 101 2>&1 | FileCheck %s -DBUG=heap-buffer-overflow -DACCESS='WRITE of size 101' -DCALL=hsa_memory_copy -DWHERE='0 bytes after 100'
// RUN: not %run(small_bar=1) %t async 2>&1 | FileCheck %s -DBUG=heap-use-after-free -DACCESS='READ of size 8' -DCALL=hsa_amd_memory_async_copy -DWHERE='4 bytes inside of 100'
// RUN: %if !rocm-5.2 %{ not %run %t on-engine 2>&1 | FileCheck %s -DBUG=heap-buffer-overflow -DACCESS='READ of size 3145729' -DCALL=hsa_amd_memory_async_copy_on_engine -DWHERE='0 bytes after 3145728' %}
// RUN: not %run %t rect 5 2>&1 | FileCheck %s -DBUG=heap-buffer-overflow -DACCESS='WRITE of size 16' -DCALL=hsa_amd_memory_async_copy_rect -DWHERE='48 bytes after 208'
// RUN: not %run %t fill 26 2>&1 | FileCheck %s -DBUG=heap-buffer-overflow -DACCESS='WRITE of size 104' -DCALL=hsa_amd_memory_fill -DWHERE='0 bytes after 100'
// RUN: %if rocm-7 %{ not %run %t file read 2>&1 | FileCheck %s -DBUG=heap-buffer-overflow -DACCESS='WRITE of size 4097' -DCALL=hsa_amd_ais_file_read -DWHERE='0 bytes after 4096' %}
// RUN: %if rocm-7 %{ not %run %t file write 2>&1 | FileCheck %s -DBUG=heap-buffer-overflow -DACCESS='READ of size 4097' -DCALL=hsa_amd_ais_file_write -DWHERE='0 bytes after 4096' %}
// RUN: not %run %t host-source 2>&1 | FileCheck %s -DBUG=heap-buffer-overflow -DACCESS='READ of size 100' -DCALL=hsa_memory_copy -DWHERE='0 bytes after 99'
// RUN: not %run %t lock-short 2>&1 | FileCheck %s -DBUG=heap-buffer-overflow -DACCESS='READ of size 101' -DCALL=hsa_amd_memory_lock -DWHERE='0 bytes after 100'
// RUN: not %run %t lock-freed 2>&1 | FileCheck %s -DBUG=heap-use-after-free -DACCESS='READ of size 8192' -DCALL=hsa_amd_memory_lock_to_pool -DWHERE='0 bytes inside of 8192'
// RUN: not %run %t poisoned-by-hand 2>&1 | FileCheck %s -DBUG=use-after-poison -DACCESS='WRITE of size 2097152' -DCALL=hsa_amd_memory_fill -DWHERE='1048576 bytes inside of 4194304'
// CHECK: ERROR: AddressSanitizer: [[BUG]]
// CHECK-NEXT: [[ACCESS]] at
// CHECK-NEXT: in [[CALL]]
// CHECK: ranges.cpp
// CHECK: is located [[WHERE]]-byte region

// RUN: not %run %t overlap 2>&1 | FileCheck %s -check-prefix=OVERLAP
// OVERLAP: ERROR: AddressSanitizer: hsa_memory_copy-param-overlap
// RUN: not %run %t fill -1 2>&1 | FileCheck %s -check-prefix=NEGATIVE
// NEGATIVE: ERROR: AddressSanitizer: negative-size-param

// RUN: echo interceptor_name:hsa_memory_copy > %t.by-name
// RUN: %env_asan_opts=suppressions=%t.by-name %run %t copy 101 2>&1 | count 0
// RUN: echo interceptor_via_fun:fillWords > %t.by-caller
// RUN: %env_asan_opts=suppressions=%t.by-caller %run %t fill 26 2>&1 | count 0
// RUN: %env_asan_opts=suppressions=%t.by-caller not %run %t copy 101

#include "hsa_test.h"

#include <sanitizer/asan_interface.h>

static void copyBytes(size_t size) {
  const ScopedHsa hsa;
  char *block = allocate(hsa.vram, 100);
  EXPECT_OK(hsa_memory_copy(block, pattern(size).data(), size));
  EXPECT(hsa.read(block, 100) == pattern(100));
  release(block);
}

static void fillWords(size_t count) {
  const ScopedHsa hsa;
  char *block = allocate(hsa.vram, 100);
  EXPECT_OK(hsa_amd_memory_fill(block, 0x07070707, count));
  EXPECT(hsa.read(block, 100) == Bytes(100, 7));
  release(block);
}

// The block ends with its fourth row, not with that row's pitch.
static void copyRows(uint32_t rows) {
  const ScopedHsa hsa;
  char *from = hsa.pinned(Page), *to = allocate(hsa.vram, 3 * 64 + 16);
  const hsa_pitched_ptr_t source{from, 16, Page}, destination{to, 64, Page};
  const hsa_dim3_t origin{0, 0, 0}, range{16, rows, 1};
  const hsa_signal_t done = newSignal();
  EXPECT_OK(hsa_amd_memory_async_copy_rect(&destination, &origin, &source,
                                           &origin, &range, hsa.gpu,
                                           hsaHostToDevice, 0, nullptr, done));
  waitForZero(done);
  EXPECT_OK(hsa_signal_destroy(done));
  release(from);
  release(to);
}

static void lock(void *address, size_t size) {
  void *forGpu = nullptr;
  EXPECT_OK(hsa_amd_memory_lock(address, size, nullptr, 0, &forGpu));
  EXPECT_OK(hsa_amd_memory_unlock(address));
}

static void correct() {
  copyBytes(100);
  fillWords(25);
  copyRows(4);
  const ScopedHsa hsa;
  // As HIP does, which takes in the redzones on both sides.
  for (const size_t size : {size_t{100}, size_t{5000}, size_t{3000000}}) {
    Bytes bytes(size);
    const uintptr_t begin = uintptr_t(bytes.data()) / Page * Page;
    const uintptr_t end =
        (uintptr_t(bytes.data()) + size + Page - 1) / Page * Page;
    lock(bytes.data(), size);
    lock(reinterpret_cast<void *>(begin), end - begin);
  }
}

static void async() {
  const Hsa hsa;
  char *block = allocate(hsa.vram, 100);
  release(block);
  hsa.read(block + 4, 8);
}

static void onEngine() {
#ifdef HAS_ENGINES
  const Hsa hsa;
  hsa_amd_memory_async_copy_on_engine(
      hsa.pinned(4 * MiB), hsa.cpu, allocate(hsa.vram, 3 * MiB), hsa.gpu,
      3 * MiB + 1, 0, nullptr, newSignal(), HSA_AMD_SDMA_ENGINE_0, false);
#endif
}

static void file() {
#ifdef HAS_FILES
  const auto transfer = is(nextArgument(), "read") ? hsa_amd_ais_file_read
                                                   : hsa_amd_ais_file_write;
  hsa_amd_ais_file_handle_t handle{};
  handle.fd = fileno(tmpfile());
  transfer(handle, allocate(Hsa().vram, Page), Page + 1, 0, nullptr, nullptr);
#endif
}

static void hostSource() {
  hsa_memory_copy(allocate(Hsa().vram, 100), Bytes(99).data(), 100);
}

static void lockShort() {
  const Hsa hsa;
  lock(Bytes(100).data(), 101);
}

static void lockFreed() {
  const Hsa hsa;
  void *volatile freed = aligned_alloc(Page, 2 * Page);
  free(freed);
  void *forGpu = nullptr;
  hsa_amd_memory_lock_to_pool(freed, 2 * Page, nullptr, 0, hsa.system, 0,
                              &forGpu);
}

static void poisonedByHand() {
  char *block = allocate(Hsa().vram, 4 * MiB);
  ASAN_POISON_MEMORY_REGION(block + MiB, 64);
  hsa_amd_memory_fill(block, 0, 2 * MiB / 4);
}

static void overlap() {
  char *block = allocate(Hsa().vram, 100);
  hsa_memory_copy(block + 10, block, 11);
}

int main(int, char **argv) {
  return runModes(argv, {{"correct", correct},
                         {"copy", [] { copyBytes(nextNumber()); }},
                         {"fill", [] { fillWords(nextNumber()); }},
                         {"rect", [] { copyRows(nextNumber()); }},
                         {"async", async},
                         {"on-engine", onEngine},
                         {"file", file},
                         {"host-source", hostSource},
                         {"lock-short", lockShort},
                         {"lock-freed", lockFreed},
                         {"poisoned-by-hand", poisonedByHand},
                         {"overlap", overlap}});
}
