// One bug of each form that run --report has to read, chosen by the arguments.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "hsa_test.h"

#include <hip/hip_runtime.h>

#include <csignal>

__device__ int table[10];

namespace {
template <typename T> __global__ void störe(T *data, int index) {
  data[index] = 1;
}
} // namespace

__global__ void setTable(int index) { table[index] = 1; }

__attribute__((no_sanitize("address"))) __global__ void unchecked(int *data) {
  *data = 1;
}

static void loseMemory() {
  for (int i = 0; i < 3; i++)
    *static_cast<volatile char *>(std::malloc(7)) = 0; // NOLINT(*.Malloc)
}

static bool diesInReport;

// The process dies in the middle of a report.
extern "C" void __sanitizer_on_print(const char *text) { // NOLINT
  if (diesInReport && std::strstr(text, " is located "))
    kill(getpid(), SIGKILL);
}

int main(int, char **argv) {
  int *data = nullptr;
  EXPECT_OK(hipMalloc(&data, 10 * sizeof(int)));
  while (const char *bug = *++argv) {
    if (is(bug, "overflow"))
      störe<<<1, 1>>>(data, 11);
    if (is(bug, "global"))
      setTable<<<1, 1>>>(10);
    if (is(bug, "canary"))
      unchecked<<<1, 1>>>(data - 1);
    if (is(bug, "fault"))
      unchecked<<<1, 1>>>(nullptr);
    if (is(bug, "double-free"))
      EXPECT_OK(hipFree(data));
    if (is(bug, "leak"))
      loseMemory();
    if (is(bug, "device-leak"))
      EXPECT_OK(hipMalloc(&data, 5));
    if (is(bug, "die"))
      diesInReport = true;
    EXPECT_OK(hipDeviceSynchronize());
  }
  return hipFree(data);
}
