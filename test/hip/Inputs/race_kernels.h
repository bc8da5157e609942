// The kernels of race_kernels.hip.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "../../differential/Inputs/kernels.h"

struct Span {
  size_t size;
  char *begin;
};

struct RaceKernels {
  void (*awaitFlag)(const int *flag);
  void (*raiseFlag)(int *flag);
  void (*increment)(char unused, Span span);
  void (*incrementThrough)(const Span *span);
  const void *variable; // Of 64 bytes.
  // Null unless built with MANAGED_FLAG.
  void (*raiseManagedFlag)(int value);
  int *(*managedFlag)();
};
extern RaceKernels raceKernels;
