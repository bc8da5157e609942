// The program behind the samples in this folder. They name its lines.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include <hip/hip_runtime.h>

#include <cstdlib>

__global__ void overflow(int *data) { data[11] = 1; }
__global__ void known(int *data) { data[12] = 1; }

static void lose(size_t size) {
  *static_cast<volatile char *>(std::malloc(size)) = 0; // NOLINT(*.Malloc)
}

static void loseKnown() { lose(5); }

int main(int argc, char **) {
  int *data = nullptr;
  if (hipMalloc(&data, 10 * sizeof(int)))
    return 2;
  if (argc > 1) {
    if (argc > 2 && hipFree(data))
      return 2;
    overflow<<<1, 1>>>(data);
    return hipDeviceSynchronize();
  }
  known<<<1, 1>>>(data);
  loseKnown();
  lose(7);
  return hipDeviceSynchronize() || hipFree(data);
}
