// The kernels of the canary tests, and a way to pick a scenario by its name.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "hsa_test.h"

#include <hip/hip_runtime.h>

#include <initializer_list>

// NOLINTBEGIN(misc-definitions-in-headers): each test is one file.
__global__ void store(int *data, long index) { data[index] = 42; }

__global__ void innocent(int *data) { data[0] = 1; }
// NOLINTEND(misc-definitions-in-headers)

inline int *deviceInts(size_t count) {
  void *block = nullptr;
  EXPECT_OK(hipMalloc(&block, count * sizeof(int)));
  return static_cast<int *>(block);
}

inline void storeAndWait(int *data, long index) {
  store<<<1, 1>>>(data, index);
  EXPECT_OK(hipDeviceSynchronize());
}

struct Scenario {
  const char *name;
  void (*run)();
};

// Runs those that the arguments name, and says so after each.
inline int runScenarios(char **argv, std::initializer_list<Scenario> known) {
  while (const char *name = *++argv) {
    int found = 0;
    for (const Scenario &scenario : known)
      if (is(name, scenario.name)) {
        scenario.run();
        found++;
      }
    EXPECT_EQ(found, 1);
    std::fprintf(stderr, "done: %s\n", name);
  }
  return 0;
}
