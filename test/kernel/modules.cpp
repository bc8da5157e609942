// Kernels are checked wherever they come from, and leave no poison behind.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %once %t.co %hip_asan -O1 -fsanitize-recover=address --offload-device-only %S/Inputs/module.hip
// RUN: %once %t.library.o %hip_asan -O1 -fsanitize-recover=address -DLIBRARY -fPIC -c %S/Inputs/module.hip
// RUN: %cxx_asan -shared %t.library.o -o %t.so %link_hip
// RUN: %cxx_asan %s -o %t %link_hip %if !rocm-5.2 %{ -lhiprtc %}

// The same sites report again after each load.
// RUN: %env_asan_opts=halt_on_error=0:device_canaries=0 %run %t file %t.co image %t.co library %t.so 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=ERROR --implicit-check-not=WARNING
// CHECK:      ERROR: AddressSanitizer: heap-buffer-overflow on amdgpu
// CHECK:      #0 {{.*}} in fill {{.*}}module.hip:{{[1-9]}}
// CHECK:      The kernel was launched by thread T0 here:
// CHECK-NEXT: #0 {{.*}} in hipModuleLaunchKernel
// CHECK:      ERROR: AddressSanitizer: global-buffer-overflow on amdgpu
// CHECK:      0 bytes after global variable 'moduleTable'
// CHECK:      #0 {{.*}} in {{.*}}hipExtModuleLaunchKernel
// CHECK:      ERROR: AddressSanitizer: heap-buffer-overflow on amdgpu
// CHECK:      #0 {{.*}} in fill {{.*}}module.hip:{{[1-9]}}
// CHECK:      ERROR: AddressSanitizer: global-buffer-overflow on amdgpu
// CHECK:      ERROR: AddressSanitizer: heap-buffer-overflow on amdgpu
// CHECK:      #0 {{.*}} in fill {{.*}}module.hip:{{[1-9]}}
// CHECK:      in launchFill

// RUN: env AMDGPU_ASAN_CHECKS=shadow %run %t hiprtc 2>&1 | FileCheck %s --check-prefix=HIPRTC --implicit-check-not=ERROR
// HIPRTC: WARNING: AddressSanitizer: kernel 'fill' is not checked: {{.*}} Kernels that hiprtc compiles are checked only under

// HIP 5.2 aborts when it has no code for the GPU.
// RUN: %if xnack %{ sh -c '"$@"; true' - %run(xnack=0) %t file %t.co 2>&1 | FileCheck %s --check-prefix=XNACK %}
// RUN: %once %t.small.co %hip_asan -O1 -nogpuinc --offload-device-only --offload-compress %S/Inputs/bare.hip
// RUN: %if xnack %{ sh -c '"$@"; true' - %run(xnack=0) %t file %t.small.co 2>&1 | FileCheck %s --check-prefix=XNACK %}
// RUN: %if xnack %{ sh -c '"$@"; true' - %run(xnack=0) %t image %t.small.co 2>&1 | FileCheck %s --check-prefix=XNACK %}
// XNACK: WARNING: AddressSanitizer: the kernels of {{.*\.co|a module}} are instrumented and cannot run: the GPU runs without XNACK.

// The loaders of ROCm 7.
// RUN: %if rocm-7 %{ %env_asan_opts=halt_on_error=0 %run %t fat-binary %t.co library-file %t.co library-image %t.co 2>&1 \
// RUN:   | FileCheck %s --check-prefix=LOADERS --implicit-check-not=WARNING %}
// LOADERS-COUNT-3: SUMMARY: AddressSanitizer: global-buffer-overflow {{.*}}module.hip:{{.*}} in fillTable
// RUN: %if rocm-7 && xnack %{ sh -c 'for mode in fat-binary library-file library-image; do "$@" $mode %t.co; done; true' - %run(xnack=0) %t 2>&1 \
// RUN:   | grep 'are instrumented and cannot run' | count 3 %}

#include "test_program.h"

#include <hip/hip_runtime_api.h>
#include <hip/hiprtc.h>

#include <dlfcn.h>
#include <fstream>
#include <iterator>
#include <vector>

// Of hip_ext.h, which needs a HIP compiler.
hipError_t hipExtModuleLaunchKernel(hipFunction_t, uint32_t, uint32_t, uint32_t,
                                    uint32_t, uint32_t, uint32_t, size_t,
                                    hipStream_t, void **, void **, hipEvent_t,
                                    hipEvent_t, uint32_t);

static int *data;

static hipFunction_t function(hipModule_t module, const char *name) {
  hipFunction_t found;
  EXPECT_OK(hipModuleGetFunction(&found, module, name));
  return found;
}

static void fill(hipModule_t module, int index) {
  void *args[] = {&data, &index};
  EXPECT_OK(hipModuleLaunchKernel(function(module, "fill"), 1, 1, 1, 1, 1, 1, 0,
                                  nullptr, args, nullptr));
  EXPECT_OK(hipDeviceSynchronize());
}

static void exercise(hipModule_t module) {
  data[3] = 0;
  fill(module, 3);
  EXPECT_EQ(data[3], 7);
  fill(module, 4);

  hipDeviceptr_t table;
  size_t size;
  EXPECT_OK(hipModuleGetGlobal(&table, &size, module, "moduleTable"));
  EXPECT_EQ(size, 7 * sizeof(int));
  int index = 7;
  void *args[] = {&index};
  EXPECT_OK(hipExtModuleLaunchKernel(function(module, "fillTable"), 1, 1, 1, 1,
                                     1, 1, 0, nullptr, args, nullptr, nullptr,
                                     nullptr, 0));
  EXPECT_OK(hipDeviceSynchronize());

  EXPECT(!isPoisoned(table, size) && isPoisoned(table, size + 1));
  EXPECT_OK(hipModuleUnload(module));
  EXPECT(!isPoisoned(table, 2 * size));
}

static void fromFile() {
  hipModule_t module;
  EXPECT_OK(hipModuleLoad(&module, nextArgument()));
  exercise(module);
}

static std::vector<char> readImage() {
  std::ifstream file(nextArgument(), std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

static void fromImage() {
  hipModule_t module;
  EXPECT_OK(hipModuleLoadData(&module, readImage().data()));
  exercise(module);
}

#if HIP_VERSION_MAJOR >= 7
static void fromFatBinary() {
  hipModule_t module;
  EXPECT_OK(hipModuleLoadFatBinary(&module, readImage().data()));
  exercise(module);
}

static void exercise(hipLibrary_t library) {
  hipKernel_t kernel;
  // HIP does not set up a library's managed variables, which fill needs.
  EXPECT_OK(hipLibraryGetKernel(&kernel, library, "fillTable"));
  int index = 7;
  void *args[] = {&index};
  EXPECT_OK(hipLaunchKernel(kernel, 1, 1, args, 0, nullptr));
  EXPECT_OK(hipDeviceSynchronize());
  EXPECT_OK(hipLibraryUnload(library));
}

static hipJitOption *const NoJitOptions = nullptr;

static void fromLibraryFile() {
  hipLibrary_t library;
  EXPECT_OK(hipLibraryLoadFromFile(&library, nextArgument(), NoJitOptions,
                                   nullptr, 0, nullptr, nullptr, 0));
  exercise(library);
}

static void fromLibraryImage() {
  hipLibrary_t library;
  const std::vector<char> image = readImage(); // HIP reads it at the first use.
  EXPECT_OK(hipLibraryLoadData(&library, image.data(), NoJitOptions, nullptr, 0,
                               nullptr, nullptr, 0));
  exercise(library);
}
#endif

static void fromLibrary() {
  void *library = dlopen(nextArgument(), RTLD_NOW);
  EXPECT(library);
  reinterpret_cast<void (*)(int *, int)>(dlsym(library, "launchFill"))(data, 4);
  EXPECT_OK(hipDeviceSynchronize());
  void *table = reinterpret_cast<void *(*)()>(dlsym(library, "findTable"))();
  EXPECT(isPoisoned(table, 8 * sizeof(int)));
  EXPECT_OK(dlclose(library));
  EXPECT(!isPoisoned(table, 8 * sizeof(int)));
}

static void fromHiprtc() {
  hiprtcProgram program;
  EXPECT_OK(hiprtcCreateProgram(&program,
                                "extern \"C\" __attribute__((global)) void "
                                "fill(int *p, int i) { p[i] = 9; }",
                                "fill.hip", 0, nullptr, nullptr));
  EXPECT_OK(hiprtcCompileProgram(program, 0, nullptr));
  size_t size;
  EXPECT_OK(hiprtcGetCodeSize(program, &size));
  std::vector<char> code(size);
  EXPECT_OK(hiprtcGetCode(program, code.data()));
  EXPECT_OK(hiprtcDestroyProgram(&program));
  hipModule_t module;
  EXPECT_OK(hipModuleLoadData(&module, code.data()));
  fill(module, 0);
  EXPECT_EQ(data[0], 9);
}

int main(int /*argc*/, char **argv) {
  EXPECT_OK(hipHostMalloc(&data, 4 * sizeof(int)));
  return runModes(argv, {{"file", fromFile},
                         {"image", fromImage},
                         {"library", fromLibrary},
#if HIP_VERSION_MAJOR >= 7
                         {"fat-binary", fromFatBinary},
                         {"library-file", fromLibraryFile},
                         {"library-image", fromLibraryImage},
#endif
                         {"hiprtc", fromHiprtc}});
}
