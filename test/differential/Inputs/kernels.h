// The kernels of kernels.hip, and their launches.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <hip/hip_runtime_api.h>

constexpr unsigned Lanes = 64;

// The result depends on the order of the operations on a byte.
constexpr char mixed(char old, char other, int value) {
  return static_cast<char>(old * 5 + other + value);
}

struct Kernels {
  void (*mix)(char *to, const char *from, size_t size, int value);
  // Sleeps for `rounds`, or until `stop` is set. That may be null.
  void (*dawdle)(int *stop, int rounds);
  void (*raiseFlag)(int *flag);
};
extern const Kernels kernels;

template <typename... Parameters, typename... Arguments>
hipError_t launchKernel(void (*kernel)(Parameters...), unsigned lanes,
                        hipStream_t stream, Arguments... arguments) {
  return [&](Parameters... converted) {
    void *pointers[] = {&converted...};
    return hipLaunchKernel(reinterpret_cast<const void *>(kernel), 1, lanes,
                           pointers, 0, stream);
  }(arguments...);
}
