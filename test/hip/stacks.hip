// Stacks reach the program's frame through libraries without frame pointers.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// RUN: %cxx -O2 -fomit-frame-pointer -shared -fPIC %S/Inputs/frameless.cpp -DFRAME_SIZE=1000 -o %t.first.so
// RUN: %cxx -O2 -fomit-frame-pointer -shared -fPIC %S/Inputs/frameless.cpp -DFRAME_SIZE=5000 -o %t.second.so
// RUN: %hip_asan -O1 %s -o %t %link_hip
// RUN: %recover %run %t replaced %t.first.so %t.second.so thread handler
// RUN: %recover %run %t coroutine %t.first.so

// GCC describes a realigned frame in a way of its own.
// RUN: %if g++-12 && !rocm-7 %{ g++-12 -O2 -g -shared -fPIC %S/Inputs/frameless.cpp -o %t.gcc.so %}
// RUN: %if g++-12 && !rocm-7 %{ %recover %run %t replaced %t.first.so %t.gcc.so %}

#include "Inputs/hip_test.h"

#include <hip/hip_runtime.h>

#include <csignal>
#include <ucontext.h>
#include <vector>

template <int Copy> __global__ void store(char *block) { block[1] = Copy; }

static void (*enterLibrary)(void (*)(), size_t);

template <int Copy> static void overflow() {
  store<Copy><<<1, 1>>>(deviceBytes(1));
}

static void expectStacksThrough(const std::string &caller, void (*bug)()) {
  expectReport({"allocated by", "spillsRegisters", "growsFrame",
                "realignsFrame", "enterLibrary", caller, "launched by",
                "spillsRegisters", "growsFrame", "realignsFrame",
                "enterLibrary", caller},
               [&] {
                 bug();
                 EXPECT_OK(hipDeviceSynchronize());
               });
}

static void *load() {
  void *library = dlopen(nextArgument(), RTLD_NOW);
  EXPECT(library);
  enterLibrary =
      reinterpret_cast<decltype(enterLibrary)>(dlsym(library, "enterLibrary"));
  return library;
}

// The second library gets the addresses of the first, and has other frames.
static void replaced() {
  EXPECT_OK(hipFree(deviceBytes(1)));
  store<0><<<1, 1>>>(deviceBytes(2));
  void *first = load();
  enterLibrary([] { EXPECT_OK(hipFree(deviceBytes(1))); }, 100);
  EXPECT_OK(dlclose(first));
  load();
  expectStacksThrough("runModes", [] { enterLibrary(overflow<0>, 100); });
}

static void inThread() { enterLibrary(overflow<1>, 5000); }

static void thread() {
  expectStacksThrough("asan_thread_start",
                      [] { std::thread(inThread).join(); });
}

static void handler() {
  std::signal(SIGUSR1, [](int) { overflow<2>(); });
  expectStacksThrough("runModes",
                      [] { enterLibrary([] { std::raise(SIGUSR1); }, 1); });
}

static ucontext_t scheduler;

// Its return address is whatever the stack held, as with coroutines that are
// switched by hand.
static void runCoroutine() {
  static_cast<volatile uintptr_t *>(__builtin_frame_address(0))[1] =
      0x5555555555555555;
  enterLibrary(overflow<3>, 5000);
  setcontext(&scheduler);
}

static void coroutine() {
  load();
  // HIP's start needs a large stack.
  store<3><<<1, 1>>>(deviceBytes(2));
  expectStacksThrough("runCoroutine", [] {
    static std::vector<char> stack(MiB);
    ucontext_t context;
    EXPECT_OK(getcontext(&context));
    context.uc_stack = {stack.data(), 0, stack.size()};
    makecontext(&context, runCoroutine, 0);
    EXPECT_OK(swapcontext(&scheduler, &context));
  });
}

int main(int, char **argv) {
  return runHipModes(argv, {{"replaced", replaced},
                            {"thread", thread},
                            {"handler", handler},
                            {"coroutine", coroutine}});
}
