// What the kernels of unwritten.py call.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "generated_races.h"

template <int Size, int Alignment> struct alignas(Alignment) Record {
  char bytes[Size];
};

// The optimizer can neither move an access past it, nor drop one.
__device__ inline void endStep(char *tile) {
  __asm__ volatile("" : : "v"(tile) : "memory");
  __syncthreads();
}
