// The options --help and --version.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "commands.h"
#include "config.h"

#include <iostream>

namespace amdgpu_asan {

void printHelp(const Arguments & /*Args*/) {
  std::cout << R"(AddressSanitizer for AMD GPU memory.

Usage:
  amdgpu-asan c++ ARGS...      clang++ with checks on
  amdgpu-asan cc ARGS...       clang with checks on
  amdgpu-asan flags [ARGS...]  print what c++ adds, for other build systems
  amdgpu-asan run [OPTIONS] -- PROGRAM [ARGS...]
                               run a program and its children with checks on
  amdgpu-asan --help | --version

Options of run:
  --sim[=KEY=VALUE,...]  use a simulated GPU; the defaults are
                         gpus=1,vram_mb=16384,small_bar=0,xnack=1
  --bare                 add no sanitizer, for comparisons

Environment:
  ASAN_OPTIONS           the sanitizer's options; help=1 lists them
  AMDGPU_ASAN_CLANG      the clang that c++ and cc use

Examples:
  Build a HIP program and run it:
    amdgpu-asan c++ -g --offload-arch=gfx90a:xnack+ app.hip -lamdhip64 -o app
    amdgpu-asan run -- ./app
  Run it without a GPU, on two simulated ones:
    amdgpu-asan run --sim=gpus=2 -- ./app
  Check what a Python script loads:
    amdgpu-asan run -- python3 train.py
)";
}

void printVersion(const Arguments & /*Args*/) {
  std::cout << "amdgpu-asan " << Version << " (based on LLVM "
            << LlvmBaseVersion << ")\n";
}

} // namespace amdgpu_asan
