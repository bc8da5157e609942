// Keeps the runtimes from offering images, whose instructions do not run here.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// ROCr goes by the GPU's model, so the driver has no say. Its one switch is a
// variable, which it reads before it opens the driver, perhaps before any
// constructor of ours has run.

#include <cstdlib>
#include <string_view>

extern "C" char *getenv(const char *name) noexcept {
  // Unlike dlsym, this way to the C library's answer is safe inside an
  // allocator that is starting up.
  if (char *value = secure_getenv(name))
    return value;
  static char yes[] = "1";
  return std::string_view(name) == "HSA_DISABLE_IMAGE" ? yes : nullptr;
}
