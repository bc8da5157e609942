//===-- asan_hip_launch_interceptors.cpp ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Intercepts HIP's ways to launch a kernel.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_hip_types.h"
#include "asan/core/asan_thread_context.h"
#include "asan/hip/asan_hip_launches.h"

using namespace __asan;

// The interceptor's parameters include `function`. `given` holds the members of
// LaunchArguments, in parentheses.
#define LAUNCH(name, kind, on_stream, given, ...)                            \
  HIP_INTERCEPTOR_ENTER(name, __VA_ARGS__);                                  \
  return LogKernelLaunch(call, {Launchable::kind, function, {EXPAND given}}, \
                         on_stream,                                          \
                         [&] { return REAL_HIP(name)(__VA_ARGS__); })

#define STUB_LAUNCH_INTERCEPTOR(name, SharedSize, on_stream)                \
  HIP_INTERCEPTOR(name, const void *function, HipDim3 grid, HipDim3 block,  \
                  void **args, SharedSize shared, HipStream stream) {       \
    LAUNCH(name, kHostStub, on_stream, (args), function, grid, block, args, \
           shared, stream);                                                 \
  }

STUB_LAUNCH_INTERCEPTOR(hipLaunchKernel, uptr, stream)
STUB_LAUNCH_INTERCEPTOR(hipLaunchKernel_spt, uptr, PerThreadStream(stream))
STUB_LAUNCH_INTERCEPTOR(hipLaunchCooperativeKernel, u32, stream)
STUB_LAUNCH_INTERCEPTOR(hipLaunchCooperativeKernel_spt, u32,
                        PerThreadStream(stream))

HIP_INTERCEPTOR(hipExtLaunchKernel, const void *function, HipDim3 grid,
                HipDim3 block, void **args, uptr shared, HipStream stream,
                void *start, void *stop, int options) {
  LAUNCH(hipExtLaunchKernel, kHostStub, stream, (args, nullptr, start, stop),
         function, grid, block, args, shared, stream, start, stop, options);
}

HIP_INTERCEPTOR(hipLaunchKernelExC, const HipLaunchConfig<uptr> *config,
                const void *function, void **args) {
  LAUNCH(hipLaunchKernelExC, kHostStub, config ? config->stream : nullptr,
         (args), config, function, args);
}

HIP_INTERCEPTOR(hipDrvLaunchKernelEx, const HipLaunchConfig<u32> *config,
                const void *function, void **args, void **extra) {
  LAUNCH(hipDrvLaunchKernelEx, kModuleFunction,
         config ? config->stream : nullptr, (args, extra), config, function,
         args, extra);
}

// hipLaunchByPtr has no stream parameter, and uses the stream from this call.
HIP_INTERCEPTOR(hipConfigureCall, HipDim3 grid, HipDim3 block, uptr shared,
                HipStream stream) {
  HIP_INTERCEPTOR_ENTER(hipConfigureCall, grid, block, shared, stream);
  ThisThread().configured_stream = stream;
  return REAL_HIP(hipConfigureCall)(grid, block, shared, stream);
}

HIP_INTERCEPTOR(hipLaunchByPtr, const void *function) {
  LAUNCH(hipLaunchByPtr, kHostStub, ThisThread().configured_stream, (),
         function);
}

#define MODULE_PARAMETERS \
  const void *function, u32 gx, u32 gy, u32 gz, u32 bx, u32 by, u32 bz
#define MODULE_LAUNCH(name, given, ...)                                      \
  LAUNCH(name, kModuleFunction, stream, given, function, gx, gy, gz, bx, by, \
         bz, shared, stream, args, ##__VA_ARGS__)

HIP_INTERCEPTOR(hipModuleLaunchKernel, MODULE_PARAMETERS, u32 shared,
                HipStream stream, void **args, void **extra) {
  MODULE_LAUNCH(hipModuleLaunchKernel, (args, extra), extra);
}

HIP_INTERCEPTOR(hipModuleLaunchCooperativeKernel, MODULE_PARAMETERS, u32 shared,
                HipStream stream, void **args) {
  MODULE_LAUNCH(hipModuleLaunchCooperativeKernel, (args));
}

#define EXT_MODULE_LAUNCH_INTERCEPTOR(name)                               \
  HIP_INTERCEPTOR(name, MODULE_PARAMETERS, uptr shared, HipStream stream, \
                  void **args, void **extra, void *start, void *stop,     \
                  u32 options) {                                          \
    MODULE_LAUNCH(name, (args, extra, start, stop), extra, start, stop,   \
                  options);                                               \
  }

#define HCC_MODULE_LAUNCH_INTERCEPTOR(name)                               \
  HIP_INTERCEPTOR(name, MODULE_PARAMETERS, uptr shared, HipStream stream, \
                  void **args, void **extra, void *start, void *stop) {   \
    MODULE_LAUNCH(name, (args, extra, start, stop), extra, start, stop);  \
  }

// These two functions first had C++ linkage, and HIP still exports their
// mangled names.
// NOLINTBEGIN(bugprone-reserved-identifier)
EXT_MODULE_LAUNCH_INTERCEPTOR(hipExtModuleLaunchKernel)
EXT_MODULE_LAUNCH_INTERCEPTOR(
    _Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j)
HCC_MODULE_LAUNCH_INTERCEPTOR(hipHccModuleLaunchKernel)
HCC_MODULE_LAUNCH_INTERCEPTOR(
    _Z24hipHccModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_)
// NOLINTEND(bugprone-reserved-identifier)

template <class Params, class RealCall>
static HipError LaunchOnEachDevice(const ScopedHipCall &call,
                                   Launchable::Kind kind, const Params *list,
                                   sptr count, RealCall real_launch) {
  // HIP refuses more launches than it has devices, without reading the list.
  int devices = 0;
  if (!list || real_hip::hipGetDeviceCount(&devices) || count > devices ||
      count <= 0)
    return LogKernelLaunch(call, {kind, nullptr}, nullptr, real_launch);
  InternalMmapVector<HipLaunch> launches;
  for (sptr i = 0; i < count; i++)
    launches.push_back(BeginKernelLaunch(
        call, {kind, list[i].function, {list[i].args}}, list[i].stream));
  const HipError error = real_launch();
  for (sptr i = 0; i < count; i++) {
    if (error == kHipSuccess)
      launches[i].device = real_hip::hipGetStreamDeviceId(list[i].stream);
    EndKernelLaunch(launches[i], error);
  }
  return error;
}

#define MULTI_DEVICE_INTERCEPTOR(name, kind, Params, Count)              \
  HIP_INTERCEPTOR(name, const Params *list, Count count, u32 options) {  \
    HIP_INTERCEPTOR_ENTER(name, list, count, options);                   \
    return LaunchOnEachDevice(call, Launchable::kind, list, count, [&] { \
      return REAL_HIP(name)(list, count, options);                       \
    });                                                                  \
  }

MULTI_DEVICE_INTERCEPTOR(hipExtLaunchMultiKernelMultiDevice, kHostStub,
                         HipStubLaunch, int)
MULTI_DEVICE_INTERCEPTOR(hipLaunchCooperativeKernelMultiDevice, kHostStub,
                         HipStubLaunch, int)
MULTI_DEVICE_INTERCEPTOR(hipModuleLaunchCooperativeKernelMultiDevice,
                         kModuleFunction, HipModuleLaunch, u32)
