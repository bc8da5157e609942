// A user's HIP program. With an argument, its kernel writes out of bounds.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifdef __HIP__
#include <hip/hip_runtime.h>

__global__ void store(int *data, int index) { data[index] = 1; }

extern "C" int storeAt(int index) {
  int *data = nullptr;
  if (hipMalloc(&data, sizeof(int)) != hipSuccess)
    return 2;
  store<<<1, 1>>>(data, index);
  return hipGetLastError() != hipSuccess || hipFree(data) != hipSuccess ? 2 : 0;
}
#else
extern "C" int storeAt(int index);
#endif

#ifndef LIBRARY
int main(int argc, char **) { return storeAt(argc - 1); }
#endif
