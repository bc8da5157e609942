//===-- asan_hip_graph_nodes.h ----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Asks HIP about the nodes of a graph. Call these with no lock held.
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
  // The top-level node whose child graph holds this node, or else `handle`.
  HipGraphNode outermost;
  u32 type;
  u32 descendants;  // How many of the following nodes are in its child graph.
};

// The nodes of a graph in HIP's order, which is topological. The nodes of a
// child graph follow the node that holds it. The order depends only on the
// order in which nodes and edges were added, so a clone lists its nodes alike.
class GraphNodes {
 public:
  // The list is empty if `graph` is null.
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
