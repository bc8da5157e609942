// Bounds checks see what kernels with clang's checks have allocated or poisoned,
// whichever code object is loaded first.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// REQUIRES: xnack

// RUN: echo %if rocm-6.3 %{ -mcode-object-version=5 --rocm-device-lib-path=%rocm_lib/amdgcn/bitcode %} > %t.flags
// DEFINE: %{shadow} = %hip_asan @%t.flags -O1 --checks=shadow -c %s -o %t.shadow.o
// DEFINE: %{link} = %cxx_asan %t.o %t.shadow.o -o %t %link_hip
// RUN: %hip_asan @%t.flags -O1 -c %s -o %t.o
// RUN: %{shadow} -DPOISON && %{link}
// RUN: not %run %t bounds-first prepare misuse 2>&1 | FileCheck %s -DKIND=use-after-poison
// RUN: %{shadow} -DALLOCATE && %{link}
// RUN: not %run %t prepare misuse 2>&1 | FileCheck %s -DKIND=heap-buffer-overflow

#include "Inputs/kernel_test.h"

void prepare(char **slot);

#if defined(POISON) || defined(ALLOCATE)
extern "C" __device__ void __asan_poison_memory_region(const volatile void *,
                                                       size_t);

// Both leave a pointer to 16 good bytes.
static __global__ void limit(char **slot) {
#ifdef POISON
  __asan_poison_memory_region(*slot + 16, 16);
#else
  *slot = static_cast<char *>(malloc(16));
#endif
}

void prepare(char **slot) {
  limit<<<1, 1>>>(slot);
  finish();
}
#else
static char **slot;

static __global__ void store(char **slot, int index) { (*slot)[index] = 1; }

static void storeAt(int index) {
  store<<<1, 1>>>(slot, index);
  finish();
}

static void misuse() {
  storeAt(15);
  say("fits");
  storeAt(16);
  // CHECK: fits
  // CHECK: ERROR: AddressSanitizer: [[KIND]] on amdgpu
  // CHECK: #0 {{.*}} in store(
}

int main(int /*argc*/, char **argv) {
  slot = pinned<char *>(1);
  *slot = onDevice<char>(32);
  return runModes(argv, {{"bounds-first", [] { storeAt(16); }},
                         {"prepare", [] { prepare(slot); }},
                         {"misuse", misuse}});
}
#endif
