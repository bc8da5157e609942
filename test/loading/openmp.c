// Clang's OpenMP offload, which opens ROCr itself and calls it through dlsym.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// REQUIRES: sim
// Debian's later clangs come without OpenMP's library for the GPU.
// UNSUPPORTED: rocm-7

// RUN: %cc_asan -Werror -O2 -fopenmp --offload-arch=gfx90a --rocm-path=/usr -Wl,-rpath,%llvm_lib %s -o %t
// RUN: env LD_LIBRARY_PATH=%rocm_lib OMP_TARGET_OFFLOAD=mandatory %run %t > %t.out 2>&1
// RUN: FileCheck %s -check-prefix=RIGHT -match-full-lines -implicit-check-not={{.}} < %t.out
// RUN: env LD_LIBRARY_PATH=%rocm_lib OMP_TARGET_OFFLOAD=mandatory not %run %t overrun 2>&1 | FileCheck %s

#include <omp.h>
#include <stdio.h>

enum { Count = 100 };

int main(int argc, char **argv) {
  int values[Count + 1] = {0};
  int onHost = 1;
#pragma omp target teams distribute parallel for map(tofrom : values, onHost)
  for (int i = 0; i < Count; ++i) {
    values[i] = i * i;
    onHost = omp_is_initial_device();
  }
  // RIGHT: {{.*}}WARNING: AddressSanitizer: a code object of the application is not checked{{.*}}
  // RIGHT: on the GPU: 9801
  printf("on the %s: %d\n", onHost ? "host" : "GPU", values[Count - 1]);

  // Above this size the library's cache, which rounds sizes up, stays out.
  enum { Size = 1 << 20 };
  static char source[Size + 1];
  const int gpu = omp_get_default_device();
  void *block = omp_target_alloc(Size, gpu);
  // CHECK: ERROR: AddressSanitizer: heap-buffer-overflow
  // CHECK: in main {{.*}}openmp.c:[[@LINE+1]]
  omp_target_memcpy(block, source, Size + (argc > 1), 0, 0, gpu,
                    omp_get_initial_device());
  // CHECK: is located 0 bytes after 1048576-byte region
  // CHECK: in main {{.*}}openmp.c:[[@LINE-6]]
  omp_target_free(block, gpu);
}
