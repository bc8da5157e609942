// The less common launch and wait calls pass their arguments on, and get their reports.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %once %t.co %hip_asan -O1 -fsanitize-recover=address --offload-device-only %S/Inputs/module.hip
// RUN: %once %t.library.o %hip_asan -O1 -fsanitize-recover=address -DLIBRARY -fPIC -c %S/Inputs/module.hip
// RUN: %cxx_asan -shared %t.library.o -o %t.so %link_hip
// RUN: %cxx_asan %s -o %t %link_hip
// DEFINE: %{run} = %env_asan_opts=halt_on_error=0:device_canaries=0 %run %t
// RUN: %{run} %t.co %t.so on-both 2>&1 | FileCheck %s --implicit-check-not=WARNING
// RUN: %if !rocm-5.2 %{ %{run} %t.co %t.so newer 2>&1 | FileCheck %s --check-prefix=NEWER --implicit-check-not=WARNING %}

#include "test_program.h"

#include <hip/hip_runtime_api.h>

#include <dlfcn.h>

static const char *moduleFile, *libraryFile;
static int *data;
static int pastTheEnd = 4;
static void *arguments[] = {&data, &pastTheEnd};
static hipStream_t stream;
constexpr void *None = nullptr;

// The headers lack most of these.
template <typename... Arguments>
static int call(const char *name, Arguments... values) {
  void *function = dlsym(RTLD_DEFAULT, name);
  EXPECT(function);
  return reinterpret_cast<int (*)(Arguments...)>(function)(values...);
}

static void await(const char *wait) {
  while (call(wait, stream) == hipErrorNotReady) {
  }
  std::fprintf(stderr, "%s returned\n", wait);
}

// A site reports again after each load.
template <typename Launch>
static void inModule(const char *wait, Launch launch) {
  static char image[4 * MiB];
  FILE *file = std::fopen(moduleFile, "rb");
  EXPECT(file && std::fread(image, 1, sizeof image, file) &&
         !std::fclose(file));
  hipModule_t module;
  hipFunction_t fill;
  EXPECT_OK(hipModuleLoadDataEx(&module, image, 0, nullptr, nullptr));
  EXPECT_OK(hipModuleGetFunction(&fill, module, "fill"));
  EXPECT_OK(launch(fill));
  await(wait);
  EXPECT_OK(hipModuleUnload(module));
}

template <typename... Rest>
static void launchInModule(const char *name, const char *wait, Rest... rest) {
  inModule(wait, [&](hipFunction_t fill) {
    return call(name, fill, 1U, 1U, 1U, 1U, 1U, 1U, size_t{0}, stream,
                arguments, rest...);
  });
}

template <typename Launch>
static void inLibrary(const char *wait, Launch launch) {
  void *library = dlopen(libraryFile, RTLD_NOW);
  EXPECT(library);
  EXPECT_OK(launch(dlsym(library, "fill")));
  await(wait);
  EXPECT_OK(dlclose(library));
}

static void onBoth() {
  // CHECK: #0 {{.*}} in {{.*}}hipHccModuleLaunchKernel
  // CHECK: hipDeviceSynchronize returned
  launchInModule("_Z24hipHccModuleLaunchKernelP18ihipModuleSymbol_"
                 "tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_",
                 "hipDeviceSynchronize", None, None, None);
  // CHECK: #0 {{.*}} in hipLaunchCooperativeKernel_spt
  // CHECK: hipStreamSynchronize_spt returned
  inLibrary("hipStreamSynchronize_spt", [](void *fill) {
    return call("hipLaunchCooperativeKernel_spt", fill, dim3(), dim3(),
                arguments, 0U, stream);
  });
  // CHECK: #0 {{.*}} in hipLaunchCooperativeKernelMultiDevice
  // CHECK: hipStreamQuery_spt returned
  inLibrary("hipStreamQuery_spt", [](void *fill) {
    hipLaunchParams launch = {fill, 1, 1, arguments, 0, stream};
    return call("hipLaunchCooperativeKernelMultiDevice", &launch, 1, 0U);
  });
}

static void newer() {
  const char *wait = "hipStreamSynchronize";
  // NEWER: #0 {{.*}} in hipHccModuleLaunchKernel
  launchInModule("hipHccModuleLaunchKernel", wait, None, None, None);
  // NEWER: #0 {{.*}} in hipExtModuleLaunchKernel
  launchInModule("hipExtModuleLaunchKernel", wait, None, None, None, 0U);
  // NEWER: #0 {{.*}} in hipModuleLaunchCooperativeKernel{{ }}
  launchInModule("hipModuleLaunchCooperativeKernel", wait);
  // NEWER: #0 {{.*}} in hipModuleLaunchCooperativeKernelMultiDevice
  inModule(wait, [](hipFunction_t fill) {
    const struct {
      hipFunction_t function;
      dim3 grid, block;
      unsigned shared;
      hipStream_t stream;
      void **arguments;
    } launch = {fill, 1, 1, 0, stream, arguments};
    return call("hipModuleLaunchCooperativeKernelMultiDevice", &launch, 1U, 0U);
  });
}

#if HIP_VERSION_MAJOR >= 7
// RUN: %if rocm-7 %{ %{run} %t.co %t.so newest 2>&1 | FileCheck %s --check-prefix=NEWEST --implicit-check-not=WARNING %}
static void newest() {
  const char *wait = "hipStreamSynchronize";
  // NEWEST: The kernel was launched by
  // NEWEST: #0 {{.*}} in hipLaunchKernelExC
  inLibrary(wait, [](void *fill) {
    const hipLaunchConfig_t config = {1, 1, 0, stream, nullptr, 0};
    return hipLaunchKernelExC(&config, fill, arguments);
  });
  // NEWEST: The kernel was launched by
  // NEWEST: #0 {{.*}} in hipDrvLaunchKernelEx
  inModule(wait, [](hipFunction_t fill) {
    const HIP_LAUNCH_CONFIG config = {1, 1, 1, 1, 1, 1, 0, stream, nullptr, 0};
    return hipDrvLaunchKernelEx(&config, fill, arguments, nullptr);
  });
  // NEWEST: The kernel was launched by
  // NEWEST: #0 {{.*}} in hipLaunchKernel{{ }}
  inModule(wait, [](hipFunction_t fill) {
    return hipLaunchKernel(fill, 1, 1, arguments, 0, stream);
  });
}
#endif

int main(int, char **argv) {
  moduleFile = argv[1];
  libraryFile = argv[2];
  EXPECT_OK(hipHostMalloc(&data, pastTheEnd * sizeof(int)));
  EXPECT_OK(hipStreamCreate(&stream));
  return runModes(argv + 2, {{"on-both", onBoth},
#if HIP_VERSION_MAJOR >= 7
                             {"newest", newest},
#endif
                             {"newer", newer}});
}
