// Clang's OpenMP offload, which opens ROCr itself and calls it through dlsym.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// REQUIRES: sim
// Debian's later clangs come without OpenMP's library for the GPU.
// UNSUPPORTED: rocm-7

// RUN: %cc_asan -Werror -O2 -fopenmp --offload-arch=gfx90a --rocm-path=/usr -Wl,-rpath,%llvm_lib %s -o %t
// RUN: env LD_LIBRARY_PATH=%rocm_lib OMP_TARGET_OFFLOAD=mandatory %run %t > %t.out 2>&1
// RUN: FileCheck %s -check-prefix=RIGHT -match-full-lines -implicit-check-not={{.}} < %t.out
// RUN: env LD_LIBRARY_PATH=%rocm_lib OMP_TARGET_OFFLOAD=mandatory not %run %t copy 2>&1 | FileCheck %s
// RUN: env LD_LIBRARY_PATH=%rocm_lib OMP_TARGET_OFFLOAD=mandatory not %run %t region 2>&1 | FileCheck %s -check-prefix=REGION
// RUN: env LD_LIBRARY_PATH=%rocm_lib OMP_TARGET_OFFLOAD=mandatory %amdgpu_asan run --sim --require-checks -- %t
// RUN: env LD_LIBRARY_PATH=%rocm_lib OMP_TARGET_OFFLOAD=disabled not %amdgpu_asan run --sim --require-checks -- %t 2>&1 \
// RUN:   | grep 'require-checks: no kernel ran'

// The shadow checks leave target regions out, and say so.
// RUN: %cc_asan --checks=shadow -Werror -O2 -fopenmp --offload-arch=gfx90a --rocm-path=/usr -Wl,-rpath,%llvm_lib %s -o %t
// RUN: env LD_LIBRARY_PATH=%rocm_lib OMP_TARGET_OFFLOAD=mandatory %run %t > %t.out 2>&1
// RUN: FileCheck %s -check-prefixes=SHADOW,RIGHT -match-full-lines -implicit-check-not={{.}} < %t.out
// RUN: env LD_LIBRARY_PATH=%rocm_lib OMP_TARGET_OFFLOAD=mandatory not %amdgpu_asan run --sim --require-checks -- %t 2>&1 \
// RUN:   | grep 'require-checks: 1 of 1 launched kernel(s) went unchecked'

#include <omp.h>
#include <stdio.h>
#include <string.h>

enum { Count = 100 };

int main(int argc, char **argv) {
  const char *bug = argc > 1 ? argv[1] : "";
  const int end = Count + !strcmp(bug, "region");
  int values[Count] = {0};
  int onHost = 1;
#pragma omp target teams distribute parallel for map(tofrom : values, onHost)
  for (int i = 0; i < end; ++i) {
    // REGION: ERROR: AddressSanitizer: heap-buffer-overflow on amdgpu
    // REGION: #0 {{.*}}openmp.c:[[@LINE+2]]
    // REGION: is located 0 bytes after 400-byte region
    values[i] = i * i;
    onHost = omp_is_initial_device();
  }
  // SHADOW: {{.*}}WARNING: AddressSanitizer: a code object of the application is not checked{{.*}}
  // RIGHT: on the GPU: 9801
  printf("on the %s: %d\n", onHost ? "host" : "GPU", values[Count - 1]);

  // Above this size the library's cache, which rounds sizes up, stays out.
  enum { Size = 1 << 20 };
  static char source[Size + 1];
  const int gpu = omp_get_default_device();
  void *block = omp_target_alloc(Size, gpu);
  // CHECK: ERROR: AddressSanitizer: heap-buffer-overflow
  // CHECK: in main {{.*}}openmp.c:[[@LINE+1]]
  omp_target_memcpy(block, source, Size + !strcmp(bug, "copy"), 0, 0, gpu,
                    omp_get_initial_device());
  // CHECK: is located 0 bytes after 1048576-byte region
  // CHECK: in main {{.*}}openmp.c:[[@LINE-6]]
  omp_target_free(block, gpu);
}
