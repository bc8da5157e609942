//===-- asan_hip_graph_kernels.cpp ----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The kernels that each executable graph launches. HIP tells nothing about such
// a graph, so they are listed when it is made, if launches are counted at all.
//
//===----------------------------------------------------------------------===//

#include "asan/hip/asan_hip_graph_kernels.h"

#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_table.h"
#include "asan/hip/asan_hip_kernels.h"
#include "asan/report/asan_launch_counts.h"

namespace __asan {

namespace {

struct KernelNode {
  HipGraphNode node;
  HipGraphNode outermost;  // Another one, if the node is in a child graph.
  bool enabled;
  KnownKernel kernel;
};

using KernelNodes = InternalMmapVector<KernelNode>;

struct GraphKernels {
  uptr key;
  InternalMmapVectorNoCtor<KernelNode> nodes;  // In HIP's order.
  LaunchCounts counts;
  bool are_named;

  void Recount() {
    counts = {};
    for (const KernelNode &node : nodes)
      counts.of[node.kernel.outcome] += node.enabled;
    are_named = !counts.of[kLaunchUnchecked];
  }
};

}  // namespace

static RecordTable<GraphKernels> graphs;

// HIP 5.2 numbers the types from 1.
static u32 TypeOf(HipGraphNode node) {
  u32 type = ~u32{0};
  real_hip::hipGraphNodeGetType(node, &type);
  return HipIsAtLeast(5, 3) ? type : type - 1;
}

static void List(HipGraph graph, HipGraphNode outer, KernelNodes *kernels) {
  uptr count = 0;
  if (real_hip::hipGraphGetNodes(graph, nullptr, &count) || !count)
    return;
  InternalMmapVector<HipGraphNode> nodes(count);
  if (real_hip::hipGraphGetNodes(graph, nodes.data(), &count))
    return;
  for (const HipGraphNode node : nodes) {
    const HipGraphNode outermost = outer ? outer : node;
    const u32 type = TypeOf(node);
    if (type == HipNodeParams::kKernel) {
      HipKernelParams params = {};
      real_hip::hipGraphKernelNodeGetParams(node, &params);
      kernels->push_back({node, outermost, /*enabled=*/true,
                          FindKernelOfNode(params.host_stub)});
    } else if (HipGraph child = nullptr;
               type == HipNodeParams::kChildGraph &&
               !real_hip::hipGraphChildGraphNodeGetGraph(node, &child)) {
      List(child, outermost, kernels);
    }
  }
}

void RecordGraphKernels(HipGraphExec exec, HipGraph graph) {
  if (!LaunchesAreCounted())
    return;
  KernelNodes kernels;
  List(graph, nullptr, &kernels);
  if (kernels.empty())
    return;
  const TableLock lock(&graphs);
  GraphKernels *record = graphs.FindOrAdd(exec);
  record->nodes.Initialize(kernels.size());
  for (const KernelNode &kernel : kernels) record->nodes.push_back(kernel);
  record->Recount();
}

// Visits the kernels that are `node` or lie in it, or all if it is null.
template <class Visitor>
static void Change(HipGraphExec exec, HipGraphNode node, Visitor visit) {
  const TableLock lock(&graphs);
  GraphKernels *record = graphs.Find(exec);
  if (!record)
    return;
  for (KernelNode &old : record->nodes)
    if (!node || old.node == node || old.outermost == node)
      visit(old);
  record->Recount();
}

// HIP pairs the nodes by their order, and keeps the first graph's handles.
void UpdateGraphKernels(HipGraphExec exec, HipGraphNode node, HipGraph graph) {
  if (graphs.IsEmpty())
    return;
  KernelNodes kernels;
  List(graph, nullptr, &kernels);
  uptr used = 0;
  Change(exec, node, [&](KernelNode &old) {
    if (used < kernels.size())
      old.kernel = kernels[used++].kernel;
  });
}

void UpdateGraphKernel(HipGraphExec exec, HipGraphNode node,
                       const void *handle) {
  if (graphs.IsEmpty())
    return;
  const KnownKernel kernel = FindKernelOfNode(handle);
  Change(exec, node, [&](KernelNode &old) { old.kernel = kernel; });
}

void EnableGraphKernel(HipGraphExec exec, HipGraphNode node, bool enabled) {
  Change(exec, node, [&](KernelNode &old) { old.enabled = enabled; });
}

void ForgetGraphKernels(HipGraphExec exec) {
  const TableLock lock(&graphs);
  if (GraphKernels *record = graphs.Find(exec)) {
    record->nodes.Destroy();
    graphs.Erase(record);
  }
}

LaunchCounts CountKernelsOfGraph(const void *exec) {
  const TableLock lock(&graphs);
  const GraphKernels *record = graphs.Find(exec);
  return record ? record->counts : LaunchCounts{};
}

void NameKernelsOfGraph(const void *exec) {
  InternalMmapVector<KnownKernel> kernels;
  {
    const TableLock lock(&graphs);
    GraphKernels *record = graphs.Find(exec);
    if (!record || record->are_named)
      return;
    record->are_named = true;
    for (const KernelNode &node : record->nodes)
      if (node.enabled)
        kernels.push_back(node.kernel);
  }
  for (const KnownKernel &kernel : kernels)
    NameLaunchedKernel(kernel.outcome, kernel.name);
}

}  // namespace __asan
