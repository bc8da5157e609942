// A user's host code. With an argument, it reads past a pinned block.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include <hip/hip_runtime_api.h>

int main(int argc, char **argv) {
  (void)argv;
  void *block = 0;
  if (hipHostMalloc(&block, sizeof(int), 0) != hipSuccess)
    return 2;
  int *data = (int *)block;
  data[0] = 0;
  const int value = data[argc - 1];
  return hipHostFree(block) != hipSuccess ? 2 : value;
}
