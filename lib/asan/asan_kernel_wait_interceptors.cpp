//===-- asan_kernel_wait_interceptors.cpp ---------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Intercepts the calls by which a program learns that kernels have ended, to
// print their reports first.
//
//===----------------------------------------------------------------------===//

#include "asan/asan_kernel_checks.h"
#include "asan/asan_kernel_launches.h"

using namespace __asan;

#define WAIT(name, ...)                               \
  HIP_INTERCEPTOR_ENTER(name, ##__VA_ARGS__);         \
  const HipError error = REAL_HIP(name)(__VA_ARGS__); \
  ReportPendingKernelErrors();                        \
  return error

#define WAIT_FOR_HANDLE_INTERCEPTOR(name) \
  HIP_INTERCEPTOR(name, void *handle) { WAIT(name, handle); }

HIP_INTERCEPTOR(hipDeviceSynchronize, void) { WAIT(hipDeviceSynchronize); }
HIP_INTERCEPTOR(hipCtxSynchronize, void) { WAIT(hipCtxSynchronize); }
WAIT_FOR_HANDLE_INTERCEPTOR(hipEventQuery)
WAIT_FOR_HANDLE_INTERCEPTOR(hipEventSynchronize)
WAIT_FOR_HANDLE_INTERCEPTOR(hipStreamQuery)
WAIT_FOR_HANDLE_INTERCEPTOR(hipStreamQuery_spt)
WAIT_FOR_HANDLE_INTERCEPTOR(hipStreamSynchronize)
WAIT_FOR_HANDLE_INTERCEPTOR(hipStreamSynchronize_spt)
