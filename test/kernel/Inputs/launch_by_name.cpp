// Launches the kernels of units.hip that its arguments name.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "test_program.h"

#include <hip/hip_runtime_api.h>

#include <dlfcn.h>

int main(int argc, char **argv) {
  void *block = nullptr;
  void *arguments[] = {static_cast<void *>(&block)};
  EXPECT_OK(hipMalloc(&block, sizeof(int)));
  for (int i = 1; i < argc; ++i) {
    // To the host, a kernel's name stands for its handle.
    const void *kernel = dlsym(RTLD_DEFAULT, argv[i]);
    EXPECT(kernel);
    EXPECT_OK(hipLaunchKernel(kernel, 1, 1, arguments, 0, nullptr));
  }
  EXPECT_OK(hipFree(block));
}
