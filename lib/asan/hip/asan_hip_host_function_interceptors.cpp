//===-- asan_hip_host_function_interceptors.cpp ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Interceptors of the calls that queue host functions. Those decide where the
// pools may use a stream callback.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_hip_types.h"
#include "asan/hip/asan_hip_capture.h"
#include "asan/hip/asan_hip_pools.h"

using namespace __asan;

#define QUEUE_HOST_FUNCTION(real_stream, name, ...) \
  HIP_INTERCEPTOR_ENTER(name, __VA_ARGS__);         \
  if (StreamCapture(real_stream).active())          \
    NoteHostFunctionInGraph();                      \
  else                                              \
    NoteHostFunction(real_stream);                  \
  return REAL_HIP(name)(__VA_ARGS__)

HIP_INTERCEPTOR(hipStreamAddCallback, HipStream stream, void *function,
                void *data, u32 flags) {
  QUEUE_HOST_FUNCTION(stream, hipStreamAddCallback, stream, function, data,
                      flags);
}

HIP_INTERCEPTOR(hipStreamAddCallback_spt, HipStream stream, void *function,
                void *data, u32 flags) {
  QUEUE_HOST_FUNCTION(PerThreadStream(stream), hipStreamAddCallback_spt, stream,
                      function, data, flags);
}

HIP_INTERCEPTOR(hipLaunchHostFunc, HipStream stream, void *function,
                void *data) {
  QUEUE_HOST_FUNCTION(stream, hipLaunchHostFunc, stream, function, data);
}

HIP_INTERCEPTOR(hipLaunchHostFunc_spt, HipStream stream, void *function,
                void *data) {
  QUEUE_HOST_FUNCTION(PerThreadStream(stream), hipLaunchHostFunc_spt, stream,
                      function, data);
}

HIP_INTERCEPTOR(hipGraphAddHostNode, HipGraphNode *node, HipGraph graph,
                const HipGraphNode *after, uptr count, const void *params) {
  HIP_INTERCEPTOR_ENTER(hipGraphAddHostNode, node, graph, after, count, params);
  NoteHostFunctionInGraph();
  return REAL_HIP(hipGraphAddHostNode)(node, graph, after, count, params);
}
