//===-- asan_hip_graph_nodes.cpp ------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Lists a graph's nodes. Listing is costly, since HIP sorts the nodes again for
// each query.
//
//===----------------------------------------------------------------------===//

#include "asan/hip/asan_hip_graph_nodes.h"

#include "asan/core/asan_hip_calls.h"

namespace __asan {

u32 TypeOfNode(HipGraphNode node) {
  u32 type = ~u32{0};
  if (real_hip::hipGraphNodeGetType(node, &type) != kHipSuccess ||
      HipIsAtLeast(5, 3))
    return type;
  // HIP 5.2 numbers the types from 1, and its last types are kinds of copy,
  // where later versions have semaphores.
  return type - 1 > HipNodeParams::kEventRecord ? HipNodeParams::kCopy
                                                : type - 1;
}

HipGraph ChildGraphOf(HipGraphNode node) {
  HipGraph child = nullptr;
  real_hip::hipGraphChildGraphNodeGetGraph(node, &child);
  return child;
}

void GraphNodes::Add(HipGraph graph, HipGraphNode outermost) {
  uptr count = 0;
  if (!graph ||
      real_hip::hipGraphGetNodes(graph, nullptr, &count) != kHipSuccess ||
      !count)
    return;
  Vector<HipGraphNode> handles;
  handles.Resize(count);
  if (real_hip::hipGraphGetNodes(graph, &handles[0], &count) != kHipSuccess)
    return;
  for (uptr i = 0; i < count; i++) {
    const ListedNode node = {handles[i], outermost ? outermost : handles[i],
                             TypeOfNode(handles[i]), 0};
    const uptr index = size();
    nodes_.PushBack(node);
    if (node.type != HipNodeParams::kChildGraph)
      continue;
    Add(ChildGraphOf(node.handle), node.outermost);
    nodes_[index].descendants = size() - index - 1;
  }
}

}  // namespace __asan
