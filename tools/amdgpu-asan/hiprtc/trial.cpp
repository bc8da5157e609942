// Has a hiprtc compile one kernel with the plugin. A plugin that does not suit
// its LLVM may crash, and that should not happen in the user's program.
// Usage: hiprtc-trial HIPRTC COMGR BINDER -fpass-plugin=PLUGIN
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "hiprtc/library.h"
#include "hiprtc/protocol.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string_view>

#include <dlfcn.h>

using namespace amdgpu_asan::hiprtc;

[[noreturn]] static void fail(const char *Cause) {
  std::puts(Cause);
  std::exit(EXIT_FAILURE);
}

static void *require(void *Found) {
  if (!Found)
    fail(dlerror());
  return Found;
}

template <typename Function>
static Function *find(void *Hiprtc, const char *Name) {
  return reinterpret_cast<Function *>(require(dlsym(Hiprtc, Name)));
}

/// The program's log or code. It is never freed, since the process is short.
static std::string_view fetch(void *Hiprtc, Program Compiled,
                              const char *GetSize, const char *Get) {
  size_t Size = 0;
  find<Status(Program, size_t *)>(Hiprtc, GetSize)(Compiled, &Size);
  char *Bytes = static_cast<char *>(std::calloc(Size + 1, 1));
  if (!Bytes)
    fail("out of memory");
  find<Status(Program, char *)>(Hiprtc, Get)(Compiled, Bytes);
  return {Bytes, Size};
}

int main(int Argc, char **Argv) {
  if (Argc != 5)
    fail("this program is for amdgpu-asan's own use");
  require(dlopen(Argv[2], RTLD_LAZY));
  require(dlopen(Argv[3], RTLD_NOW));
  void *Hiprtc = require(dlopen(Argv[1], RTLD_LAZY));

  std::array<const char *, 2 + FixedOptions.size()> Options{
      "--offload-arch=gfx90a", Argv[4]};
  std::ranges::copy(FixedOptions, Options.begin() + 2);
  Program Trial = nullptr;
  if (find<CreateFunction>(Hiprtc, "hiprtcCreateProgram")(
          &Trial, "__global__ void store(int *To, int At) { To[At] = 1; }",
          "trial.hip", 0, nullptr, nullptr) != Success)
    fail("hiprtc cannot create a program");
  if (find<CompileFunction>(Hiprtc, "hiprtcCompileProgram")(
          Trial, Options.size(), Options.data()) != Success)
    fail(fetch(Hiprtc, Trial, "hiprtcGetProgramLogSize", "hiprtcGetProgramLog")
             .data());
  if (fetch(Hiprtc, Trial, "hiprtcGetCodeSize", "hiprtcGetCode")
          .find("__asan_bounds") == std::string_view::npos)
    fail("The plugin put no checks into a trial kernel.");
}
