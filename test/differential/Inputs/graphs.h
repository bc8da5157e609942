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

inline std::vector<Operation *> drawOperations(Worker &w,
                                               const Stream &stream) {
  std::vector<Operation *> operations;
  for (size_t count = 1 + w.random.below(4); count > 0; --count) {
    Operation *op = drawOperation(w, stream);
    if (!op || !fitsGraph(*op, stream))
      continue;
    w.transcript.note("node %d on %zu bytes, to block %td from block %td",
                      op->type, op->size, op->target - w.blocks,
                      op->source - w.blocks);
    op->target->isInGraph = op->source->isInGraph = true;
    operations.push_back(op);
  }
  return operations;
}

// The new node follows `last`, and takes its place.
inline void addNode(Worker &w, hipGraph_t graph, hipGraphNode_t &last,
                    Operation &op) {
  hipGraphNode_t previous = last;
  const hipGraphNode_t *after = previous ? &previous : nullptr;
  const size_t count = previous ? 1 : 0;
  switch (op.type) {
  case Operation::Set: {
    hipMemsetParams set{};
    set.dst = op.to;
    set.elementSize = set.height = 1;
    set.width = op.size;
    set.value = op.value;
    return MUST(w, hipGraphAddMemsetNode(&last, graph, after, count, &set));
  }
  case Operation::Copy:
    return MUST(w, hipGraphAddMemcpyNode1D(&last, graph, after, count, op.to,
                                           op.from, op.size, hipMemcpyDefault));
  case Operation::Kernel: {
    void *arguments[] = {&op.to, &op.from, &op.size, &op.value};
    hipKernelNodeParams kernel{};
    kernel.func = reinterpret_cast<void *>(kernels.mix);
    kernel.gridDim = 1;
    kernel.blockDim = Lanes;
    kernel.kernelParams = arguments;
    return MUST(w, hipGraphAddKernelNode(&last, graph, after, count, &kernel));
  }
  case Operation::HostFunction: {
    const hipHostNodeParams host{mixOnHost, &op};
    return MUST(w, hipGraphAddHostNode(&last, graph, after, count, &host));
  }
  }
}

inline hipGraph_t build(Worker &w, const std::vector<Operation *> &operations) {
  hipGraph_t graph = nullptr;
  hipGraphNode_t last = nullptr;
  MUST(w, hipGraphCreate(&graph, 0));
  for (Operation *op : operations)
    addNode(w, graph, last, *op);
  if (!w.random.oneIn(4))
    return graph;
  hipGraph_t parent = nullptr;
  MUST(w, hipGraphCreate(&parent, 0));
  MUST(w, hipGraphAddChildGraphNode(&last, parent, nullptr, 0, graph));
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
  const bool isCaptured = stream.isNonBlocking && !w.random.oneIn(4);
  // HIP crashes if other threads run while it maps a graph's memory.
  const bool hasScratch = isCaptured && w.role.isOnlyThread &&
                          !quirks.graphsOwnNoMemory && w.random.oneIn(3);
  hipGraph_t graph = isCaptured ? capture(w, operations, stream, hasScratch)
                                : build(w, operations);
  // A graph that owns memory cannot be cloned.
  if (!hasScratch && w.random.oneIn(4)) {
    hipGraph_t original = graph;
    MUST(w, hipGraphClone(&graph, original));
    MUST(w, hipGraphDestroy(original));
  }
  w.graph = {graph, nullptr, &stream, /*canRunAgain=*/true};
  for (const Operation *op : operations)
    if (op->type == Operation::HostFunction && quirks.hostNodesRunOnce)
      w.graph.canRunAgain = false;
  MUST(w, hipGraphInstantiate(&w.graph.exec, graph, nullptr, nullptr, 0));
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
  Stream &stream = *w.graph.stream;
  for (Block &block : w.blocks)
    if (block.isInGraph)
      handOver(w, block, stream);
  MUST(w, hipGraphLaunch(w.graph.exec, stream.handle));
}
