// The kernels, apart from the rest because HIP code is slow to compile.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "race_kernels.h"

__device__ char variable[64];

__global__ void awaitFlag(const int *flag) {
  while (!__atomic_load_n(flag, __ATOMIC_ACQUIRE))
    __builtin_amdgcn_s_sleep(127);
}

__global__ void raiseFlag(int *flag) {
  __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
}

__global__ void increment(char, Span span) {
  for (size_t i = 0; i < span.size; ++i)
    ++span.begin[i];
}

__global__ void incrementThrough(const Span *span) {
  for (size_t i = 0; i < span->size; ++i)
    ++span->begin[i];
}

#ifdef MANAGED_FLAG
__attribute__((managed)) int flag;

__global__ void raiseManagedFlag(int value) {
  __atomic_store_n(&flag, value, __ATOMIC_RELEASE);
}

static int *managedFlag() { return &flag; }
#else
constexpr decltype(nullptr) raiseManagedFlag = nullptr, managedFlag = nullptr;
#endif

RaceKernels raceKernels = {awaitFlag,        raiseFlag, increment,
                           incrementThrough, variable,  raiseManagedFlag,
                           managedFlag};
