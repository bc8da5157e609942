// AMD's pip wheels bring system libraries under names of their own. What those
// leak is ROCm's; under any other name it is the program's.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: mkdir -p %t.dir
// RUN: %cxx -DLIBRARY -shared -fPIC %s -o %t.dir/librocm_sysdeps_drm.so
// RUN: cp %t.dir/librocm_sysdeps_drm.so %t.dir/libother.so
// RUN: %cxx_asan %s -o %t %link_hsa
// RUN: %run %t %t.dir/librocm_sysdeps_drm.so 2>&1 | count 0
// RUN: not %run %t %t.dir/libother.so 2>&1 | FileCheck %s
// CHECK: SUMMARY: AddressSanitizer: 77 byte(s) leaked in 1 allocation(s).

#ifdef LIBRARY

#include <cstdlib>

static void *volatile lost;

extern "C" void leak() {
  lost = std::malloc(77);
  lost = nullptr;
}

#else

#include "hsa_test.h"

#include <thread>

int main(int, char **argv) {
  const ScopedHsa hsa;
  void *library = dlopen(argv[1], RTLD_NOW);
  EXPECT(library);
  // The thread takes stale copies of the pointer with it.
  std::thread(reinterpret_cast<void (*)()>(dlsym(library, "leak"))).join();
}

#endif
