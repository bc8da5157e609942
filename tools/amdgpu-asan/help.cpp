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
  amdgpu-asan merge [-o FILE] REPORT...
                               join report files, or the folders that hold them
  amdgpu-asan doctor [--sim[=KEY=VALUE,...]] [--gpu-fault]
                               say what can be checked here, and prove it
  amdgpu-asan --help | --version

Options of c++, cc and flags:
  --checks=LIST          what kernels are instrumented for: bounds, the default,
                         or shadow (clang's own checks; xnack+ targets only);
                         race and uninit add to bounds

Options of run:
  --sim[=KEY=VALUE,...]  use a simulated GPU; the defaults are
                         arch=gfx90a,gpus=1,vram_mb=16384,small_bar=0,xnack=1
                         (arch=gfx1030 is a Radeon, which has no XNACK)
  --bare                 add no sanitizer, for comparisons
  --report FILE          write all reports to FILE.json or FILE.sarif; under
                         mpirun or srun, to FILE.rankN.HOST.PID.json or .sarif
  --error-exitcode N     exit with N if any process has reported an error
  --require-checks       fail if a kernel went unchecked, a launch failed or no
                         kernel ran
  --suppressions FILE    hide known errors; lines such as kernel:NAME,
                         leak:FUNCTION or interceptor_via_fun:FUNCTION

Options of merge:
  -o, --output FILE      write FILE.json or FILE.sarif, in place of JSON on
                         standard output

Options of doctor:
  --gpu-fault            also cause a memory fault on a real GPU

Compilers for build systems:
  amdgpu-asan-clang++, amdgpu-asan-clang, amdgpu-asan-hipcc

Environment:
  ASAN_OPTIONS           the sanitizer's options; help=1 lists them
  AMDGPU_ASAN_CHECKS     the default of --checks, also for build systems
  AMDGPU_ASAN_CLANG      the clang for c++ and cc, in place of the ROCm's own
  ROCM_PATH              the ROCm to compile and link with

Examples:
  Build a HIP program and run it:
    amdgpu-asan c++ -g --offload-arch=gfx90a app.hip -lamdhip64 -o app
    amdgpu-asan run -- ./app
  Run it without a GPU, on two simulated ones:
    amdgpu-asan run --sim=gpus=2 -- ./app
  Build a CMake project:
    cmake -B build -DCMAKE_HIP_COMPILER=amdgpu-asan-clang++
  Fail a CI job on any finding, and keep the reports:
    amdgpu-asan run --report asan.sarif --error-exitcode 1 -- ctest
  Check an MPI program, and list each finding once with its ranks:
    mpirun -n 8 amdgpu-asan run --report reports/asan.json -- ./app
    amdgpu-asan merge -o asan.json reports
  Check what a Python script loads:
    amdgpu-asan run -- python3 train.py
)";
}

void printVersion(const Arguments & /*Args*/) {
  std::cout << "amdgpu-asan " << Version << " (based on LLVM "
            << LlvmBaseVersion << ")\n";
}

} // namespace amdgpu_asan
