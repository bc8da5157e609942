// Stands in front of HIP, and fails the first hipMemRelease. HIP itself fails
// none of a valid handle.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#define _GNU_SOURCE // NOLINT(bugprone-reserved-identifier)
#include <dlfcn.h>

int hipMemRelease(void *handle) {
  enum { InvalidValue = 1 };
  static int calls;
  if (calls++ == 0)
    return InvalidValue;
  return ((int (*)(void *))dlsym(RTLD_NEXT, "hipMemRelease"))(handle);
}
