// The kernels, apart from the rest because HIP code is slow to compile.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "kernels.h"

__global__ void mix(char *to, const char *from, size_t size, int value) {
  for (size_t i = __builtin_amdgcn_workitem_id_x(); i < size; i += Lanes)
    to[i] = mixed(to[i], from[i], value);
}

__global__ void dawdle(int *stop, int rounds) {
  while (rounds-- > 0 && !(stop && __atomic_load_n(stop, __ATOMIC_ACQUIRE)))
    __builtin_amdgcn_s_sleep(127);
}

__global__ void raiseFlag(int *flag) {
  __atomic_store_n(flag, 1, __ATOMIC_RELEASE);
}

const Kernels kernels = {mix, dawdle, raiseFlag};
