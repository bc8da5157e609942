//===-- asan_hip_graph_kernels.cpp ----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Records the kernels that each executable graph launches, if launches are
// being counted. HIP cannot be asked about an executable graph, so the kernels
// are listed when the graph is instantiated.
//
//===----------------------------------------------------------------------===//

#include "asan/hip/asan_hip_graph_kernels.h"

#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_table.h"
#include "asan/hip/asan_hip_graph_exec_nodes.h"
#include "asan/hip/asan_hip_kernels.h"
#include "asan/report/asan_launch_counts.h"

namespace __asan {

namespace {

struct KernelNode {
  bool enabled;
  KnownKernel kernel;
};

struct GraphKernels {
  uptr key;
  ExecNodes<KernelNode> nodes;
  LaunchCounts counts;
  bool are_named;
};

}  // namespace

static RecordTable<GraphKernels> graphs;

template <class Visitor>
static void ForEachKernel(const GraphNodes &nodes, Visitor visit) {
  for (const ListedNode &node : nodes) {
    if (node.type != HipNodeParams::kKernel)
      continue;
    HipKernelParams params = {};
    real_hip::hipGraphKernelNodeGetParams(node.handle, &params);
    visit(node, FindKernelOfNode(params.host_stub));
  }
}

void RecordGraphKernels(HipGraphExec exec, const GraphNodes &nodes) {
  if (!LaunchesAreCounted())
    return;
  GraphKernels record = {};
  record.key = reinterpret_cast<uptr>(exec);
  record.nodes.Reserve(nodes.size());
  ForEachKernel(nodes, [&](const ListedNode &node, const KnownKernel &kernel) {
    record.nodes.Add(node, {/*enabled=*/true, kernel});
    record.counts.of[kernel.outcome]++;
  });
  record.nodes.FinishAdding();
  record.are_named = !record.counts.of[kLaunchUnchecked];
  const TableLock lock(&graphs);
  *graphs.FindOrAdd(exec) = record;
}

// Lets `visit` change the kernel of `node`, or the kernels in its child graph,
// and updates the counts. A null `node` selects all kernels.
template <class Visitor>
static void Change(HipGraphExec exec, HipGraphNode node, Visitor visit) {
  const TableLock lock(&graphs);
  GraphKernels *record = graphs.Find(exec);
  if (!record)
    return;
  record->nodes.ForEach(node, [&](KernelNode &changed) {
    record->counts.of[changed.kernel.outcome] -= changed.enabled;
    visit(changed);
    record->counts.of[changed.kernel.outcome] += changed.enabled;
  });
  record->are_named = !record->counts.of[kLaunchUnchecked];
}

// HIP pairs old and new nodes by their order, and keeps the handles of the
// graph that was instantiated.
void UpdateGraphKernels(HipGraphExec exec, HipGraphNode node,
                        const GraphNodes &nodes) {
  if (graphs.IsEmpty())
    return;
  Vector<KnownKernel> kernels;
  ForEachKernel(nodes, [&](const ListedNode &, const KnownKernel &kernel) {
    kernels.PushBack(kernel);
  });
  uptr used = 0;
  Change(exec, node, [&](KernelNode &old) {
    if (used < kernels.Size())
      old.kernel = kernels[used++];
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
    record->nodes.ForEach(nullptr, [&](const KernelNode &node) {
      if (node.enabled)
        kernels.push_back(node.kernel);
    });
  }
  for (const KnownKernel &kernel : kernels)
    NameLaunchedKernel(kernel.outcome, kernel.name);
}

}  // namespace __asan
