//===-- asan_hip_graph_interceptors.cpp -----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Interceptors of the calls that build, change and launch graphs.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_hip_types.h"
#include "asan/hip/asan_hip_access.h"
#include "asan/hip/asan_hip_copy_races.h"
#include "asan/hip/asan_hip_graph_kernels.h"
#include "asan/hip/asan_hip_graph_memory.h"
#include "asan/hip/asan_hip_graphs.h"
#include "asan/hip/asan_hip_launches.h"

using namespace __asan;

// Makes a call that adds or changes a copy or set node, and records its
// accesses. `*node` is read after the call, which may set it. `exec` is null
// unless the node is in an executable graph. An access that HIP refuses will
// never be launched, so it is checked here.
template <class RealCall>
static HipError SetAccess(ScopedHipCall &call, HipGraphExec exec,
                          const HipGraphNode *node, const HipAccesses &accesses,
                          RealCall real) {
  const HipError error = real();
  if (error != kHipSuccess)
    CheckHipAccesses(call, accesses);
  else if (exec)
    UpdateAccessNode(call, exec, *node, accesses);
  else
    RecordAccessNode(call, *node, accesses);
  return error;
}

#define NEW_NODE_PARAMETERS \
  HipGraphNode *node, HipGraph graph, const HipGraphNode *after, uptr count
#define NEW_NODE node, graph, after, count

#define DEFINE(name, exec, node, accesses, parameters, ...)        \
  HIP_INTERCEPTOR(name, EXPAND parameters) {                       \
    HIP_INTERCEPTOR_ENTER(name, __VA_ARGS__);                      \
    return SetAccess(call, exec, node, accesses,                   \
                     [&] { return REAL_HIP(name)(__VA_ARGS__); }); \
  }

#define ADD(name, parameters, arguments, accesses) \
  DEFINE(name, nullptr, node, accesses,            \
         (NEW_NODE_PARAMETERS, EXPAND parameters), NEW_NODE, EXPAND arguments)
#define CHANGE(name, parameters, arguments, accesses) \
  DEFINE(name, nullptr, &node, accesses,              \
         (HipGraphNode node, EXPAND parameters), node, EXPAND arguments)
#define CHANGE_IN_EXEC(name, parameters, arguments, accesses)             \
  DEFINE(name, exec, &node, accesses,                                     \
         (HipGraphExec exec, HipGraphNode node, EXPAND parameters), exec, \
         node, EXPAND arguments)
#define ALL_THREE(kind, form, ...)                         \
  ADD(hipGraphAdd##kind##Node##form, __VA_ARGS__)          \
  CHANGE(hipGraph##kind##NodeSetParams##form, __VA_ARGS__) \
  CHANGE_IN_EXEC(hipGraphExec##kind##NodeSetParams##form, __VA_ARGS__)

// clang-format off
ALL_THREE(Memcpy, , (const HipCopy3D *params), (params), Only(Copying(params)))
ALL_THREE(Memcpy, 1D, (void *dst, const void *src, uptr size, u32 kind),
          (dst, src, size, kind), Only(Copying(dst, src, size)))
ALL_THREE(Memcpy, ToSymbol,
          (const void *symbol, const void *src, uptr size, uptr offset, u32 kind),
          (symbol, src, size, offset, kind),
          Only(CopyingToSymbol(symbol, src, size, offset)))
ALL_THREE(Memcpy, FromSymbol,
          (void *dst, const void *symbol, uptr size, uptr offset, u32 kind),
          (dst, symbol, size, offset, kind),
          Only(CopyingFromSymbol(dst, symbol, size, offset)))
ALL_THREE(Memset, , (const HipSetParams *params), (params),
          Only(Setting(params)))
ALL_THREE(BatchMemOp, , (const HipValueOperations *params), (params),
          ValueBatch(params))

ADD(hipDrvGraphAddMemcpyNode, (const void *params, void *context),
    (params, context), Only(CopyingByDriver3D(params)))
CHANGE(hipDrvGraphMemcpyNodeSetParams, (const void *params), (params),
       Only(CopyingByDriver3D(params)))
CHANGE_IN_EXEC(hipDrvGraphExecMemcpyNodeSetParams,
               (const void *params, void *context), (params, context),
               Only(CopyingByDriver3D(params)))
ADD(hipDrvGraphAddMemsetNode, (const void *params, void *context),
    (params, context), Only(SettingByDriver(params)))
CHANGE_IN_EXEC(hipDrvGraphExecMemsetNodeSetParams,
               (const void *params, void *context), (params, context),
               Only(SettingByDriver(params)))
// clang-format on

// Makes the real call, and then runs `action` if that has succeeded.
#define ON_SUCCESS(action, name, ...)                 \
  HIP_INTERCEPTOR_ENTER(name, __VA_ARGS__);           \
  const HipError error = REAL_HIP(name)(__VA_ARGS__); \
  if (error == kHipSuccess)                           \
    action;                                           \
  return error

static void RecordAllocationNode(const ScopedHipCall &call, HipGraphNode node,
                                 const HipAllocationParams &params) {
  BufferedStackTrace stack;
  call.Unwind(&stack);
  if (RecordGraphAllocation(params.ptr, params.size, stack))
    RecordGraphNode(node, MemoryStep(GraphStep::kAllocation, params.ptr));
}

HIP_INTERCEPTOR(hipGraphAddMemAllocNode, NEW_NODE_PARAMETERS,
                HipAllocationParams *params) {
  ON_SUCCESS(RecordAllocationNode(call, *node, *params),
             hipGraphAddMemAllocNode, NEW_NODE, params);
}

HIP_INTERCEPTOR(hipGraphAddMemFreeNode, NEW_NODE_PARAMETERS, void *ptr) {
  ON_SUCCESS(RecordGraphNode(*node, MemoryStep(GraphStep::kFree, ptr)),
             hipGraphAddMemFreeNode, NEW_NODE, ptr);
}

HIP_INTERCEPTOR(hipDrvGraphAddMemFreeNode, NEW_NODE_PARAMETERS, void *ptr) {
  ON_SUCCESS(RecordGraphNode(*node, MemoryStep(GraphStep::kFree, ptr)),
             hipDrvGraphAddMemFreeNode, NEW_NODE, ptr);
}

HIP_INTERCEPTOR(hipGraphAddChildGraphNode, NEW_NODE_PARAMETERS,
                HipGraph child) {
  ON_SUCCESS(RecordChildGraphNode(*node, child), hipGraphAddChildGraphNode,
             NEW_NODE, child);
}

HIP_INTERCEPTOR(hipGraphExecChildGraphNodeSetParams, HipGraphExec exec,
                HipGraphNode node, HipGraph child) {
  ON_SUCCESS(UpdateGraphExec(exec, node, child),
             hipGraphExecChildGraphNodeSetParams, exec, node, child);
}

// An unchecked kernel must get its warning even if only graphs launch it.
static void NoteKernel(const HipKernelParams *params) {
  if (params)
    NoteGraphKernel(*params);
}

#define SET_KERNEL(name, ...)               \
  HIP_INTERCEPTOR_ENTER(name, __VA_ARGS__); \
  NoteKernel(params);                       \
  return REAL_HIP(name)(__VA_ARGS__)

HIP_INTERCEPTOR(hipGraphAddKernelNode, NEW_NODE_PARAMETERS,
                const HipKernelParams *params) {
  SET_KERNEL(hipGraphAddKernelNode, NEW_NODE, params);
}

HIP_INTERCEPTOR(hipGraphKernelNodeSetParams, HipGraphNode node,
                const HipKernelParams *params) {
  SET_KERNEL(hipGraphKernelNodeSetParams, node, params);
}

HIP_INTERCEPTOR(hipGraphExecKernelNodeSetParams, HipGraphExec exec,
                HipGraphNode node, const HipKernelParams *params) {
  HIP_INTERCEPTOR_ENTER(hipGraphExecKernelNodeSetParams, exec, node, params);
  NoteKernel(params);
  const HipError error =
      REAL_HIP(hipGraphExecKernelNodeSetParams)(exec, node, params);
  if (error == kHipSuccess)
    UpdateGraphKernel(exec, node, params->host_stub);
  return error;
}

// For the calls that take the parameters of any kind of node.
template <class RealCall>
static HipError SetAnyNode(ScopedHipCall &call, HipGraphExec exec,
                           const HipGraphNode *node,
                           const HipNodeParams *params, RealCall real) {
  if (!params)
    return real();
  if (params->type == HipNodeParams::kCopy)
    return SetAccess(call, exec, node, Only(Copying(&params->copy.params)),
                     real);
  if (params->type == HipNodeParams::kSet)
    return SetAccess(call, exec, node, Only(Setting(&params->set)), real);
  if (params->type == HipNodeParams::kKernel)
    NoteKernel(&params->kernel);
  const HipError error = real();
  if (error != kHipSuccess)
    return error;
  if (params->type == HipNodeParams::kKernel && exec) {
    UpdateGraphKernel(exec, *node, params->kernel.host_stub);
  } else if (params->type == HipNodeParams::kAllocation && !exec) {
    RecordAllocationNode(call, *node, params->allocation);
  } else if (params->type == HipNodeParams::kFree && !exec) {
    RecordGraphNode(*node, MemoryStep(GraphStep::kFree, params->freed));
  } else if (params->type == HipNodeParams::kChildGraph && exec) {
    UpdateGraphExec(exec, *node, params->child);
  } else if (params->type == HipNodeParams::kChildGraph) {
    ForgetGraphNode(*node);
    RecordChildGraphNode(*node, params->child);
  }
  return error;
}

#define SET_ANY_NODE(exec, node, name, ...)   \
  HIP_INTERCEPTOR_ENTER(name, __VA_ARGS__);   \
  return SetAnyNode(call, exec, node, params, \
                    [&] { return REAL_HIP(name)(__VA_ARGS__); })

HIP_INTERCEPTOR(hipGraphAddNode, NEW_NODE_PARAMETERS, HipNodeParams *params) {
  SET_ANY_NODE(nullptr, node, hipGraphAddNode, NEW_NODE, params);
}

HIP_INTERCEPTOR(hipGraphNodeSetParams, HipGraphNode node,
                HipNodeParams *params) {
  SET_ANY_NODE(nullptr, &node, hipGraphNodeSetParams, node, params);
}

HIP_INTERCEPTOR(hipGraphExecNodeSetParams, HipGraphExec exec, HipGraphNode node,
                HipNodeParams *params) {
  SET_ANY_NODE(exec, &node, hipGraphExecNodeSetParams, exec, node, params);
}

HIP_INTERCEPTOR(hipGraphNodeSetEnabled, HipGraphExec exec, HipGraphNode node,
                u32 enabled) {
  ON_SUCCESS(EnableGraphExecNode(exec, node, enabled), hipGraphNodeSetEnabled,
             exec, node, enabled);
}

HIP_INTERCEPTOR(hipGraphClone, HipGraph *clone, HipGraph original) {
  ON_SUCCESS(RecordGraphClone(*clone, original), hipGraphClone, clone,
             original);
}

HIP_INTERCEPTOR(hipGraphDestroyNode, HipGraphNode node) {
  HIP_INTERCEPTOR_ENTER(hipGraphDestroyNode, node);
  ForgetGraphNode(node);
  return REAL_HIP(hipGraphDestroyNode)(node);
}

HIP_INTERCEPTOR(hipGraphDestroy, HipGraph graph) {
  HIP_INTERCEPTOR_ENTER(hipGraphDestroy, graph);
  ForgetGraph(graph);
  return REAL_HIP(hipGraphDestroy)(graph);
}

HIP_INTERCEPTOR(hipGraphExecDestroy, HipGraphExec exec) {
  HIP_INTERCEPTOR_ENTER(hipGraphExecDestroy, exec);
  ForgetGraphExec(exec);
  return REAL_HIP(hipGraphExecDestroy)(exec);
}

#define INSTANTIATE(name, ...)                                     \
  HIP_INTERCEPTOR_ENTER(name, exec, graph, __VA_ARGS__);           \
  if (!CheckGraphInstantiation(call, graph))                       \
    return RefuseHipCall();                                        \
  const HipError error = REAL_HIP(name)(exec, graph, __VA_ARGS__); \
  if (error == kHipSuccess)                                        \
    RecordGraphExec(*exec, graph);                                 \
  return error

HIP_INTERCEPTOR(hipGraphInstantiate, HipGraphExec *exec, HipGraph graph,
                HipGraphNode *bad_node, char *log, uptr log_size) {
  INSTANTIATE(hipGraphInstantiate, bad_node, log, log_size);
}

HIP_INTERCEPTOR(hipGraphInstantiateWithFlags, HipGraphExec *exec,
                HipGraph graph, u64 flags) {
  INSTANTIATE(hipGraphInstantiateWithFlags, flags);
}

HIP_INTERCEPTOR(hipGraphInstantiateWithParams, HipGraphExec *exec,
                HipGraph graph, void *params) {
  INSTANTIATE(hipGraphInstantiateWithParams, params);
}

HIP_INTERCEPTOR(hipGraphExecUpdate, HipGraphExec exec, HipGraph graph,
                HipGraphNode *bad_node, u32 *result) {
  HIP_INTERCEPTOR_ENTER(hipGraphExecUpdate, exec, graph, bad_node, result);
  const HipError error =
      REAL_HIP(hipGraphExecUpdate)(exec, graph, bad_node, result);
  if (error == kHipSuccess)
    UpdateGraphExec(exec, nullptr, graph);
  else
    StopCheckingGraphExec(exec);
  return error;
}

template <class RealCall>
static HipError Launch(ScopedHipCall &call, HipGraphExec exec, HipStream stream,
                       RealCall real) {
  GraphLaunch launch(call, exec, stream);
  const auto run = [&] { return QueuedAccesses(call, exec, stream).Run(real); };
  const HipError error =
      launch.refused()
          ? RefuseHipCall()
          : LogKernelLaunch(call, {Launchable::kGraph, exec}, stream, run);
  launch.Finish(error);
  return error;
}

HIP_INTERCEPTOR(hipGraphLaunch, HipGraphExec exec, HipStream stream) {
  HIP_INTERCEPTOR_ENTER(hipGraphLaunch, exec, stream);
  return Launch(call, exec, stream,
                [&] { return REAL_HIP(hipGraphLaunch)(exec, stream); });
}

HIP_INTERCEPTOR(hipGraphLaunch_spt, HipGraphExec exec, HipStream stream) {
  HIP_INTERCEPTOR_ENTER(hipGraphLaunch_spt, exec, stream);
  return Launch(call, exec, PerThreadStream(stream),
                [&] { return REAL_HIP(hipGraphLaunch_spt)(exec, stream); });
}
