// A library without frame pointers, whose functions have different kinds of
// frame. Each calls the next, and the last calls back.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include <alloca.h>
#include <cstddef>

#ifndef FRAME_SIZE
#define FRAME_SIZE 1
#endif

using Callback = void (*)();

static void use(void *memory) { asm volatile("" : : "r"(memory) : "memory"); }

extern "C" {

// The register of the frame pointer holds something else.
[[gnu::noinline]] void spillsRegisters(Callback callback) {
  char bytes[FRAME_SIZE];
  use(bytes);
  asm volatile("mov $1, %%ebp" : : : "rbp", "rbx", "r12");
  callback();
  use(bytes);
}

[[gnu::noinline]] void growsFrame(Callback callback, size_t size) {
  void *bytes = alloca(size);
  use(bytes);
  spillsRegisters(callback);
  use(bytes);
}

[[gnu::noinline]] void realignsFrame(Callback callback, size_t size) {
  alignas(256) char aligned[256];
  use(alloca(size));
  growsFrame(callback, size);
  use(aligned);
}

void enterLibrary(Callback callback, size_t size) {
  realignsFrame(callback, size);
  use(nullptr);
}
}
