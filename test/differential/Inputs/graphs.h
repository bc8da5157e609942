// Graphs, built node by node or captured.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "operations.h"

inline bool fitsGraph(const Operation &op, const Stream &stream) {
  if (quirks.graphsCannotCopyOnHost && op.type == Operation::Copy &&
      op.target->isOnHost() && op.source->isOnHost())
    return false;
  return isReachable(*op.target, stream) && isReachable(*op.source, stream);
}

inline void holdBlocks(Worker &w, const Operation &op) {
  w.transcript.note("node %d on %zu bytes, to block %td from block %td",
                    op.type, op.size, op.target - w.blocks,
                    op.source - w.blocks);
  op.target->isInGraph = op.source->isInGraph = true;
}

inline std::vector<Operation *> drawOperations(Worker &w,
                                               const Stream &stream) {
  std::vector<Operation *> operations;
  for (size_t count = 1 + w.random.below(4); count > 0; --count) {
    Operation *op = drawOperation(w, stream);
    if (!op || !fitsGraph(*op, stream))
      continue;
    holdBlocks(w, *op);
    operations.push_back(op);
  }
  return operations;
}

// What each type of node needs to know of an operation.
struct NodeParams {
  explicit NodeParams(Operation &op)
      : arguments{&op.to, &op.from, &op.size, &op.value}, host{mixOnHost, &op} {
    set.dst = op.to;
    set.elementSize = set.height = 1;
    set.width = op.size;
    set.value = op.value;
    kernel.func = reinterpret_cast<void *>(kernels.mix);
    kernel.gridDim = 1;
    kernel.blockDim = Lanes;
    kernel.kernelParams = arguments;
  }
  NodeParams(const NodeParams &) = delete;

  void *arguments[4];
  hipHostNodeParams host;
  hipMemsetParams set{};
  hipKernelNodeParams kernel{};
};

// The new node follows `last`, and takes its place.
inline void addNode(Worker &w, hipGraph_t graph, hipGraphNode_t &last,
                    Operation &op) {
  hipGraphNode_t previous = last;
  const hipGraphNode_t *after = previous ? &previous : nullptr;
  const size_t count = previous ? 1 : 0;
  const NodeParams params(op);
  switch (op.type) {
  case Operation::Set:
    return MUST(w,
                hipGraphAddMemsetNode(&last, graph, after, count, &params.set));
  case Operation::Copy:
    return MUST(w, hipGraphAddMemcpyNode1D(&last, graph, after, count, op.to,
                                           op.from, op.size, hipMemcpyDefault));
  case Operation::Kernel:
    return MUST(
        w, hipGraphAddKernelNode(&last, graph, after, count, &params.kernel));
  case Operation::HostFunction:
    return MUST(w,
                hipGraphAddHostNode(&last, graph, after, count, &params.host));
  }
}

inline hipGraph_t buildChain(Worker &w, std::vector<Node> &nodes) {
  hipGraph_t graph = nullptr;
  hipGraphNode_t last = nullptr;
  MUST(w, hipGraphCreate(&graph, 0));
  for (Node &node : nodes) {
    addNode(w, graph, last, *node.op);
    node.handle = last;
  }
  return graph;
}

// `nodes` gets those of the graph, unless they are in a child graph.
inline hipGraph_t build(Worker &w, const std::vector<Operation *> &operations,
                        std::vector<Node> &nodes) {
  for (Operation *op : operations)
    nodes.push_back({nullptr, op});
  hipGraph_t graph = buildChain(w, nodes);
  if (!w.random.oneIn(4))
    return graph;
  nodes.clear();
  hipGraph_t parent = nullptr;
  hipGraphNode_t child = nullptr;
  MUST(w, hipGraphCreate(&parent, 0));
  MUST(w, hipGraphAddChildGraphNode(&child, parent, nullptr, 0, graph));
  MUST(w, hipGraphDestroy(graph));
  return parent;
}

// Mixes a block of the graph's own into the operation's target.
inline void queueOnScratch(Worker &w, const Operation &op,
                           const Stream &stream) {
  char *scratch = nullptr;
  MUST(w, hipMallocAsync(out(scratch), op.size, stream.handle));
  MUST(w, hipMemsetAsync(scratch, op.value, op.size, stream.handle));
  MUST(w, launchKernel(kernels.mix, Lanes, stream.handle, op.to, scratch,
                       op.size, op.value));
  MUST(w, hipFreeAsync(scratch, stream.handle));
}

inline hipGraph_t capture(Worker &w, const std::vector<Operation *> &operations,
                          const Stream &stream, bool hasScratch) {
  const hipStreamCaptureMode modes[] = {hipStreamCaptureModeRelaxed,
                                        w.role.isOnlyThread
                                            ? hipStreamCaptureModeGlobal
                                            : hipStreamCaptureModeThreadLocal};
  const std::unique_lock onlyCapture(captureMutex);
  hipGraph_t graph = nullptr;
  MUST(w, hipStreamBeginCapture(stream.handle, w.random.among(modes)));
  w.isCapturing = true;
  for (Operation *op : operations)
    if (op->type != Operation::HostFunction || !quirks.lacksLaunchHostFunc)
      queue(w, *op, stream);
  w.isCapturing = false;
  if (hasScratch)
    queueOnScratch(w, *operations.back(), stream);
  MUST(w, hipStreamEndCapture(stream.handle, &graph));
  return graph;
}

inline void replaceGraph(Worker &w) {
  destroyGraph(w);
  Stream &stream = anyStream(w);
  const std::vector<Operation *> operations = drawOperations(w, stream);
  if (operations.empty())
    return;
  selectGpu(w, stream.gpu);
  const bool isCaptured = stream.isNonBlocking && w.random.oneIn(2);
  // HIP crashes if other threads run while it maps a graph's memory.
  const bool hasScratch = isCaptured && w.role.isOnlyThread &&
                          !quirks.graphsOwnNoMemory && w.random.oneIn(3);
  std::vector<Node> nodes;
  hipGraph_t graph = isCaptured ? capture(w, operations, stream, hasScratch)
                                : build(w, operations, nodes);
  // A graph that owns memory cannot be cloned.
  if (!hasScratch && w.random.oneIn(4)) {
    hipGraph_t original = graph;
    MUST(w, hipGraphClone(&graph, original));
    MUST(w, hipGraphDestroy(original));
    nodes.clear();
  }
  w.graph = {graph, nullptr, &stream, /*canRunAgain=*/true, nodes};
  for (const Operation *op : operations)
    if (op->type == Operation::HostFunction && quirks.hostNodesRunOnce)
      w.graph.canRunAgain = false;
  MUST(w, hipGraphInstantiate(&w.graph.exec, graph, nullptr, nullptr, 0));
}

inline bool isAlike(const Block &block, const Block &other) {
  return block.kind == other.kind && block.gpu == other.gpu;
}

// An update may not change a node's type, nor move a set or a copy to memory of
// another kind or GPU.
inline bool canStandIn(const Operation &op, const Operation &old) {
  if (op.type != old.type)
    return false;
  if (op.type == Operation::Copy && !isAlike(*op.source, *old.source))
    return false;
  return op.type == Operation::Kernel || op.type == Operation::HostFunction ||
         isAlike(*op.target, *old.target);
}

inline Operation *drawStandIn(Worker &w, Operation *old) {
  for (int attempt = 0; attempt < 16; ++attempt) {
    Operation *op = drawOperation(w, *w.graph.stream);
    if (op && fitsGraph(*op, *w.graph.stream) && canStandIn(*op, *old))
      return op;
  }
  return old;
}

inline void setParams(Worker &w, const Node &node) {
  hipGraphExec_t exec = w.graph.exec;
  Operation &op = *node.op;
  const NodeParams params(op);
  switch (op.type) {
  case Operation::Set:
    return MUST(
        w, hipGraphExecMemsetNodeSetParams(exec, node.handle, &params.set));
  case Operation::Copy:
    return MUST(w, hipGraphExecMemcpyNodeSetParams1D(exec, node.handle, op.to,
                                                     op.from, op.size,
                                                     hipMemcpyDefault));
  case Operation::Kernel:
    return MUST(
        w, hipGraphExecKernelNodeSetParams(exec, node.handle, &params.kernel));
  case Operation::HostFunction:
    return MUST(w,
                hipGraphExecHostNodeSetParams(exec, node.handle, &params.host));
  }
}

// Gives the executable graph other operations. The blocks that it no longer
// uses may be freed before its next launch.
inline void updateGraph(Worker &w) {
  finish(w, *w.graph.stream);
  for (Block &block : w.blocks)
    block.isInGraph = false;
  for (Node &node : w.graph.nodes) {
    node.op = drawStandIn(w, node.op);
    holdBlocks(w, *node.op);
  }
  // A kernel's node belongs to the current GPU, which an update may not change.
  selectGpu(w, w.graph.stream->gpu);
  if (w.random.oneIn(2)) {
    for (const Node &node : w.graph.nodes)
      setParams(w, node);
  } else {
    std::vector<Node> nodes = w.graph.nodes;
    hipGraph_t model = buildChain(w, nodes);
    hipGraphNode_t refused = nullptr;
    hipGraphExecUpdateResult result{};
    MUST(w, hipGraphExecUpdate(w.graph.exec, model, &refused, &result));
    MUST(w, hipGraphDestroy(model));
  }
  if (Block &block = w.random.among(w.blocks); block.begin && !block.isInGraph)
    release(w, block);
}

inline void launchExecutable(Worker &w) {
  Stream &stream = *w.graph.stream;
  for (Block &block : w.blocks)
    if (block.isInGraph)
      handOver(w, block, stream);
  MUST(w, hipGraphLaunch(w.graph.exec, stream.handle));
}

inline void launchGraph(Worker &w) {
  // HIP may end a launch with a host function of its own, which must not be
  // due while another thread's host function waits.
  if (!w.role.hasHostFunctions)
    return;
  if (!w.graph.canRunAgain || w.random.oneIn(3))
    replaceGraph(w);
  if (!w.graph.handle)
    return;
  if (!w.graph.nodes.empty() && w.random.oneIn(2))
    updateGraph(w);
  launchExecutable(w);
  while (!w.graph.nodes.empty() && w.graph.canRunAgain && w.random.oneIn(2)) {
    updateGraph(w);
    launchExecutable(w);
  }
}
