//===-- asan_hip_graph_nodes.h ----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What HIP tells about the nodes of a graph. Call these with no lock held.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_GRAPH_NODES_H
#define ASAN_HIP_GRAPH_NODES_H

#include "asan/core/asan_hip_types.h"
#include "sanitizer_common/sanitizer_vector.h"

namespace __asan {

// One of HipNodeParams::Type, whatever the version of HIP.
u32 TypeOfNode(HipGraphNode node);
// Null if the node holds no graph.
HipGraph ChildGraphOf(HipGraphNode node);

struct ListedNode {
  HipGraphNode handle;
  HipGraphNode outermost;  // Another one, if the node is in a child graph.
  u32 type;
  u32 descendants;  // How many of the nodes that follow lie in this one.
};

// The nodes of a graph in HIP's order, which is a topological one. Those of a
// child graph follow the node that holds it. HIP derives the order from that in
// which nodes and edges were added, so a clone has the same.
class GraphNodes {
 public:
  // It is empty if `graph` is null.
  explicit GraphNodes(HipGraph graph) { Add(graph, nullptr); }

  uptr size() const { return nodes_.Size(); }
  const ListedNode &operator[](uptr index) const { return nodes_[index]; }
  const ListedNode *begin() const { return size() ? &nodes_[0] : nullptr; }
  const ListedNode *end() const { return begin() + size(); }

 private:
  void Add(HipGraph graph, HipGraphNode outermost);

  Vector<ListedNode> nodes_;
};

}  // namespace __asan

#endif  // ASAN_HIP_GRAPH_NODES_H
