// Under `run`, hiprtc's kernels are checked, and its compilations end as they
// do without us.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// REQUIRES: sim

// hiprtc opens libraries by name, and ASan's dlopen ignores its rpath.
// DEFINE: %{plain-env} = env LD_LIBRARY_PATH=%rocm_lib
// DEFINE: %{env} = %{plain-env} HIPRTC_COMPILE_OPTIONS_APPEND=-DAPPENDED
// RUN: %cxx %s -o %t %if !rocm-5.2 %{ -lhiprtc %} %link_hip

// RUN: %if rocm-5.2 %{ %run %t 0 -DAPPENDED 2>&1 | FileCheck %s --check-prefix=UNCHECKED --implicit-check-not=amdgpu-asan: %}
// UNCHECKED: WARNING: AddressSanitizer: kernel {{.*}} is not checked
// UNCHECKED: stored 7

// RUN: %if !rocm-5.2 %{ %{env} not %run %t 1 -Werror 2>&1 | FileCheck %s --implicit-check-not=WARNING %}
// CHECK: ERROR: AddressSanitizer: heap-buffer-overflow on amdgpu
// CHECK: #0 {{.*}} in {{.*}}store<7>{{.*}}store.hip:6
// CHECK: 0 bytes after 4-byte region

// RUN: %if !rocm-5.2 %{ %{env} AMDGPU_ASAN_CHECKS=race not %run %t 0 -DRACE 2>&1 | FileCheck %s --check-prefix=RACE %}
// RACE: ERROR: AddressSanitizer: data-race on amdgpu
// RACE: shared variable '{{.*}}last'

// The checks are left out on request, or if the program compiles only so.
// RUN: %if !rocm-5.2 %{ %{env} AMDGPU_ASAN_CHECKS=shadow %run %t 0 2>&1 | FileCheck %s --check-prefix=UNCHECKED %}
// RUN: %if !rocm-5.2 %{ %{env} %run %t 0 -DREFUSE_CHECKS 2>&1 | FileCheck %s --check-prefix=REFUSED --implicit-check-not=error: %}
// REFUSED: amdgpu-asan: warning: hiprtc can compile a program only without the checks
// REFUSED: stored 7

// A program's own error is in its log once.
// RUN: %{plain-env} not %run %t 0 2>&1 | FileCheck %s --check-prefix=MISTAKE --implicit-check-not=error: --implicit-check-not=amdgpu-asan:
// MISTAKE: error: the appended option is lost

// Python opens hiprtc privately, and looks its functions up.
// RUN: %if !rocm-5.2 %{ %{plain-env} %run %python %S/Inputs/look_up_hiprtc.py %rocm_lib/libhiprtc.so 2>&1 | count 0 %}

#include "test_program.h"

#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>

#include <cstdio>
#include <string>

static const char *const Source = R"(#include "store.h"
#ifndef APPENDED
#error the appended option is lost
#endif
template <int Value> __global__ void store(Element *to, int at) {
  to[at] = Value;
#ifdef RACE
  __shared__ volatile int last;
  last = threadIdx.x;
#endif
}
#if defined(REFUSE_CHECKS) && __has_feature(address_sanitizer)
#error refused
#endif
)";

// The arguments are the index to store at, and hiprtc's options.
int main(int argc, const char **argv) {
  const char *header = "using Element = int;", *headerName = "store.h";
  hiprtcProgram program;
  EXPECT_OK(hiprtcCreateProgram(&program, Source, "store.hip", 1, &header,
                                &headerName));
  EXPECT_OK(hiprtcAddNameExpression(program, "store<7>"));
  const hiprtcResult result = hiprtcCompileProgram(program, argc - 2, argv + 2);
  size_t size;
  EXPECT_OK(hiprtcGetProgramLogSize(program, &size));
  std::string log(size, '\0');
  if (size)
    EXPECT_OK(hiprtcGetProgramLog(program, log.data()));
  std::fputs(log.c_str(), stderr);
  EXPECT_OK(result);

  const char *name;
  EXPECT_OK(hiprtcGetLoweredName(program, "store<7>", &name));
  EXPECT_OK(hiprtcGetCodeSize(program, &size));
  std::string code(size, '\0');
  EXPECT_OK(hiprtcGetCode(program, code.data()));
  hipModule_t module;
  hipFunction_t store;
  EXPECT_OK(hipModuleLoadData(&module, code.data()));
  EXPECT_OK(hipModuleGetFunction(&store, module, name));
  EXPECT_OK(hiprtcDestroyProgram(&program));

  int *block, at = argv[1][0] - '0';
  EXPECT_OK(hipHostMalloc(&block, sizeof(int)));
  void *arguments[] = {static_cast<void *>(&block), &at};
  EXPECT_OK(hipModuleLaunchKernel(store, 1, 1, 1, 128, 1, 1, 0, nullptr,
                                  arguments, nullptr));
  EXPECT_OK(hipDeviceSynchronize());
  std::fprintf(stderr, "stored %d\n", *block);
  EXPECT_OK(hipHostFree(block));
}
