// Device code for a module, a library or a second translation unit.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include <hip/hip_runtime.h>

__device__ int moduleTable[7];
#ifdef LIBRARY
// HIP does not set up the managed variables of a library that is loaded late.
__device__ int moduleShared[3] = {5, 6, 7};
#else
__managed__ int moduleShared[3] = {5, 6, 7};
#endif

extern "C" __global__ void fill(int *data, int index) {
  data[index] = moduleShared[2];
}

extern "C" __global__ void fillTable(int index) { moduleTable[index] = 1; }

extern "C" void *findTable() {
  void *table = nullptr;
  return hipGetSymbolAddress(&table, HIP_SYMBOL(moduleTable)) ? nullptr : table;
}

extern "C" void launchFill(int *data, int index) {
  fill<<<1, 1>>>(data, index);
}
