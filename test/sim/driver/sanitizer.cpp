// The compiler's own ASan notices nothing of the simulator: not its accesses to
// poisoned bytes, not its heap, not its thread.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// REQUIRES: sim
// RUN: %cxx -std=c++17 -fsanitize=address -c %s -o %t.o %hsa_include
// RUN: %cxx -fsanitize=address %t.o -o %t %link_hsa
// RUN: %cxx -fsanitize=address -shared-libasan -frtlib-add-rpath %t.o \
// RUN:   -o %t.shared %link_hsa

// RUN: env HSA_XNACK=1 ASAN_OPTIONS=detect_leaks=0 \
// RUN:   LD_PRELOAD=%libdir/libamdgpu-sim.so %t poisoned 2>&1 | count 0
// RUN: %cxx -print-file-name=libclang_rt.asan-x86_64.so > %t.runtime
// RUN: env HSA_XNACK=1 ASAN_OPTIONS=detect_leaks=0 sh -c \
// RUN:   'LD_PRELOAD=$(cat "$0"):$1 "$2" poisoned' \
// RUN:   %t.runtime %libdir/libamdgpu-sim.so %t.shared 2>&1 | count 0

// RUN: not env HSA_XNACK=1 LD_PRELOAD=%libdir/libamdgpu-sim.so \
// RUN:   %t poisoned leak 2>&1 | FileCheck %s --implicit-check-not=amdgpu-sim
// CHECK: Direct leak of 12345 byte(s)

#include "hsa_test.h"

#include <sanitizer/asan_interface.h>

#include <thread>

namespace {

void poisoned() {
  const ScopedHsa hsa;
  Bytes host = pattern(Page);
  char *block = allocate(hsa.vram, Page);
  __asan_poison_memory_region(host.data(), Page);
  __asan_poison_memory_region(block, Page);
  hsa.copy(block, host.data(), Page);
  // This one is a kernel.
  EXPECT_OK(hsa_amd_memory_fill(block, 0, 1));
  hsa.copy(host.data(), block, Page);
  __asan_unpoison_memory_region(host.data(), Page);
  __asan_unpoison_memory_region(block, Page);
  Bytes expected = pattern(Page);
  std::fill_n(expected.begin(), sizeof(uint32_t), 0);
  EXPECT(host == expected);
}

// The driver has the only pointers to the block, from the copy.
// The thread takes the program's stale copies with it.
void leak() {
  const ScopedHsa hsa;
  char *target = allocate(hsa.vram, MiB);
  std::thread([&] {
    constexpr size_t size = 12345;
    hsa.copy(target, calloc(1, size), size);
  }).join();
}

} // namespace

int main(int, char **argv) {
  return runModes(argv, {{"poisoned", poisoned}, {"leak", leak}});
}
