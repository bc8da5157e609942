// Runs the same source on the GPU and on the CPU, and compares the results.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "cooperative.h"
#include "per_lane.h"

int main() {
  checkPerLane();
  checkCooperative();
  printf("%d checks, %d failures\n", checks, failures);
  return failures != 0;
}
