// The copies, sets and allocations of graphs are checked at each launch.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// RUN: %cxx_asan %s -o %t %link_hip
// RUN: %cxx %s -o %t.plain %link_hip
// DEFINE: %{modes} = captured added changed nested cloned one-of-many updated undisturbed scratch
// RUN: %recover %run %t %{modes} %if !rocm-5.2 %{ changed-child one-of-many-children newer allocations refused-free %}
// RUN: %recover %run(xnack=0,small_bar=1) %t.plain %{modes} %if !rocm-5.2 %{ changed-child one-of-many-children newer allocations refused-free %}

#include "Inputs/hip_test.h"

#include <algorithm>
#include <random>
#include <vector>

constexpr size_t Size = 256;
constexpr auto OnDevice = hipMemcpyDeviceToDevice;

static hipStream_t stream;
static char *source;

static hipGraph_t newGraph() {
  hipGraph_t graph = nullptr;
  EXPECT_OK(hipGraphCreate(&graph, 0));
  return graph;
}

static hipMemsetParams setting(char *block, size_t size = Size) {
  return {block, 4, 1, 0, 0x05050505, size / 4};
}

static hipGraphNode_t addCopy(hipGraph_t graph, char *block) {
  hipGraphNode_t node = nullptr;
  EXPECT_OK(hipGraphAddMemcpyNode1D(&node, graph, nullptr, 0, block, source,
                                    Size, OnDevice));
  return node;
}

// `exec` runs well, until `block` is freed.
static void expectUses(hipGraphExec_t exec, char *block, const char *setUpBy) {
  launch(exec, stream);
  launch(exec, stream);
  EXPECT_OK(hipFree(block));
  EXPECT_REFUSED(hipGraphLaunch(exec, stream), "heap-use-after-free", "WRITE",
                 " in hipGraphLaunch ", "freed by", "node was set up by",
                 std::string(" in ") + setUpBy + " ");
  EXPECT_OK(hipGraphExecDestroy(exec));
}

// An executable graph outlives the graph that it was made from.
template <typename Call>
static void expectCaptured(const char *name, Call call) {
  char *block = deviceBytes(Size);
  hipGraph_t graph = capture(stream, [&] { EXPECT_OK(call(block)); });
  hipGraphExec_t exec = instantiate(graph);
  EXPECT_OK(hipGraphDestroy(graph));
  expectUses(exec, block, name);
}

#define EXPECT_CAPTURED(name, ...)                                             \
  expectCaptured(#name, [](char *block) { return name(__VA_ARGS__, stream); })

static void captured() {
  EXPECT_CAPTURED(hipMemcpyAsync, block, source, Size, OnDevice);
  EXPECT_CAPTURED(hipMemcpy2DAsync, block, 128, source, 64, 64, 2, OnDevice);
  EXPECT_CAPTURED(hipMemsetAsync, block, 1, Size);

  // Each call has a node of its own.
  char *block = deviceBytes(Size);
  expectUses(instantiate(
                 capture(stream,
                         [&] {
                           EXPECT_OK(hipMemsetAsync(block, 1, Size, stream));
                           EXPECT_OK(hipMemcpy2DAsync(source, 8, source + 64, 8,
                                                      8, 1, OnDevice, stream));
                         })),
             block, "hipMemsetAsync");

  block = deviceBytes(Size);
  hipGraph_t graph = capture(stream, [&] {
    EXPECT_OK(hipMemsetAsync(block, 1, Size, stream));
    EXPECT_OK(hipMemcpyAsync(source, block, Size, OnDevice, stream));
  });
  EXPECT_OK(hipFree(block));
  hipGraphExec_t exec = nullptr;
  // HIP 7 would crash on the copy before any launch.
  if (isHip7())
    EXPECT_REFUSED(hipGraphInstantiate(&exec, graph, nullptr, nullptr, 0),
                   "heap-use-after-free", "READ", " in hipGraphInstantiate ",
                   "node was set up by", " in hipMemcpyAsync ");
  else
    EXPECT_REFUSED(hipGraphLaunch(instantiate(graph), stream),
                   "heap-use-after-free");

  char *host = new char[Size - 1];
  exec = instantiate(capture(stream, [&] {
    EXPECT_OK(
        hipMemcpyAsync(host, source, Size, hipMemcpyDeviceToHost, stream));
  }));
  EXPECT_REFUSED(hipGraphLaunch(exec, stream), "heap-buffer-overflow",
                 "0 bytes after 255-byte region", " in hipMemcpyAsync ");
  delete[] host;
}

static void added() {
  hipGraphNode_t node = nullptr;
  char *block = deviceBytes(Size);
  hipGraph_t graph = newGraph();
  addCopy(graph, block);
  expectUses(instantiate(graph), block, "hipGraphAddMemcpyNode1D");

  block = deviceBytes(Size);
  graph = newGraph();
  const hipMemcpy3DParms copy = copy3D(block, source, Size);
  EXPECT_OK(hipGraphAddMemcpyNode(&node, graph, nullptr, 0, &copy));
  hipGraphExec_t kept = instantiate(graph), moved = instantiate(graph);
  char *other = deviceBytes(Size);
  hipMemcpy3DParms change = copy3D(other, source, Size);
  EXPECT_OK(hipGraphExecMemcpyNodeSetParams(moved, node, &change));
  EXPECT_OK(hipGraphMemcpyNodeSetParams(node, &change));
  expectUses(kept, block, "hipGraphAddMemcpyNode");
  launch(instantiate(graph), stream);
  expectUses(moved, other, "hipGraphExecMemcpyNodeSetParams");

  block = deviceBytes(Size);
  graph = newGraph();
  hipMemsetParams set = setting(block);
  EXPECT_OK(hipGraphAddMemsetNode(&node, graph, nullptr, 0, &set));
  hipGraphExec_t exec = nullptr;
  EXPECT_OK(hipGraphInstantiateWithFlags(&exec, graph, 0));
  expectUses(exec, block, "hipGraphAddMemsetNode");

  // HIP refuses the node, so there will be no launch.
  block = deviceBytes(Size - 1);
  EXPECT_REFUSED(hipGraphAddMemcpyNode1D(&node, newGraph(), nullptr, 0, block,
                                         source, Size, OnDevice),
                 "heap-buffer-overflow", " in hipGraphAddMemcpyNode1D ");
}

// What a node no longer names may be freed.
static void changed() {
  char *first = deviceBytes(Size), *second = deviceBytes(Size),
       *third = deviceBytes(Size), *dropped = deviceBytes(Size);
  hipGraph_t graph = newGraph();
  hipGraphNode_t node = addCopy(graph, first);
  EXPECT_OK(hipGraphDestroyNode(addCopy(graph, dropped)));
  EXPECT_OK(hipFree(dropped));
  EXPECT_OK(
      hipGraphMemcpyNodeSetParams1D(node, second, source, Size, OnDevice));
  EXPECT_OK(hipFree(first));
  hipGraphExec_t kept = instantiate(graph), moved = instantiate(graph);
  EXPECT_OK(hipGraphExecMemcpyNodeSetParams1D(moved, node, third, source, Size,
                                              OnDevice));
  expectUses(kept, second, "hipGraphMemcpyNodeSetParams1D");
  expectUses(moved, third, "hipGraphExecMemcpyNodeSetParams1D");

  first = deviceBytes(Size), second = deviceBytes(Size);
  third = deviceBytes(Size);
  graph = newGraph();
  hipMemsetParams set = setting(first);
  EXPECT_OK(hipGraphAddMemsetNode(&node, graph, nullptr, 0, &set));
  set = setting(second);
  EXPECT_OK(hipGraphMemsetNodeSetParams(node, &set));
  EXPECT_OK(hipFree(first));
  kept = instantiate(graph), moved = instantiate(graph);
  set = setting(third);
  EXPECT_OK(hipGraphExecMemsetNodeSetParams(moved, node, &set));
  expectUses(kept, second, "hipGraphMemsetNodeSetParams");
  expectUses(moved, third, "hipGraphExecMemsetNodeSetParams");
}

static hipGraphNode_t addChildWithCopy(hipGraph_t parent, char *block) {
  hipGraph_t child = newGraph();
  hipGraphNode_t node = nullptr;
  addCopy(child, block);
  EXPECT_OK(hipGraphAddChildGraphNode(&node, parent, nullptr, 0, child));
  return node;
}

static void nested() {
  char *block = deviceBytes(Size);
  hipGraph_t parent = newGraph(), clone = nullptr;
  addChildWithCopy(parent, block);
  EXPECT_OK(hipGraphClone(&clone, parent));
  expectUses(instantiate(clone), block, "hipGraphAddMemcpyNode1D");
}

// HIP 5.2 refuses to change a child graph.
static void changedChild() {
  char *block = deviceBytes(Size);
  hipGraph_t parent = newGraph(), clone = nullptr;
  hipGraphNode_t node = addChildWithCopy(parent, block);
  EXPECT_OK(hipGraphClone(&clone, parent));
  hipGraphExec_t moved = instantiate(parent);
  char *other = deviceBytes(Size);
  hipGraph_t replacement = newGraph();
  addCopy(replacement, other);
  EXPECT_OK(hipGraphExecChildGraphNodeSetParams(moved, node, replacement));
  expectUses(instantiate(clone), block, "hipGraphAddMemcpyNode1D");
  expectUses(moved, other, "hipGraphAddMemcpyNode1D");
}

// Copies to cells of their own, with edges that make HIP's order of the nodes
// differ from that in which they were added.
struct Tangle {
  static constexpr size_t Count = 12;

  explicit Tangle(unsigned seed) {
    std::minstd_rand random(seed);
    hipGraphNode_t dropped = addCopy(graph, source), empty = nullptr;
    for (size_t i = 0; i < Count; ++i)
      nodes.push_back(addCopy(graph, cell(i)));
    EXPECT_OK(hipGraphDestroyNode(dropped));
    EXPECT_OK(hipGraphAddEmptyNode(&empty, graph, nullptr, 0));
    std::vector<hipGraphNode_t> order = nodes;
    order.push_back(empty);
    std::shuffle(order.begin(), order.end(), random);
    for (size_t i = 2; i < order.size(); ++i)
      EXPECT_OK(
          hipGraphAddDependencies(graph, &order[random() % i], &order[i], 1));
  }

  char *cell(size_t index) const { return cells + index * Size; }

  char *cells = deviceBytes(Count * Size);
  hipGraph_t graph = newGraph();
  std::vector<hipGraphNode_t> nodes;
};

static void moveCopy(hipGraphExec_t exec, hipGraphNode_t node, char *block) {
  EXPECT_OK(hipGraphExecMemcpyNodeSetParams1D(exec, node, block, source, Size,
                                              OnDevice));
}

static void expectPoisonIsFound(hipGraphExec_t exec, char *cell) {
  __asan_poison_memory_region(cell, Size);
  EXPECT_REFUSED(hipGraphLaunch(exec, stream), "use-after-poison");
  __asan_unpoison_memory_region(cell, Size);
}

// Each node of a clone has the parameters of the one that HIP calls its twin.
static void cloned() {
  for (unsigned seed = 1; seed <= 2; ++seed) {
    const Tangle tangle(seed);
    hipGraph_t clone = nullptr;
    EXPECT_OK(hipGraphClone(&clone, tangle.graph));
    hipGraphExec_t exec = instantiate(clone);
    expectPoisonIsFound(exec, tangle.cell(seed));
    char *other = deviceBytes(Size);
    for (size_t i = 0; i < Tangle::Count; ++i) {
      hipGraphNode_t twin = nullptr;
      EXPECT_OK(hipGraphNodeFindInClone(&twin, tangle.nodes[i], clone));
      moveCopy(exec, twin, other);
      __asan_poison_memory_region(tangle.cell(i), Size);
      launch(exec, stream);
    }
    EXPECT_OK(hipGraphDestroy(tangle.graph));
    EXPECT_OK(hipGraphDestroy(clone));
    expectUses(exec, other, "hipGraphExecMemcpyNodeSetParams1D");
  }
}

static void oneOfMany() {
  const Tangle tangle(3), update(3);
  hipGraphExec_t exec = instantiate(tangle.graph);
  hipGraphNode_t badNode = nullptr;
  hipGraphExecUpdateResult result{};
  EXPECT_OK(hipGraphExecUpdate(exec, update.graph, &badNode, &result));
  EXPECT_OK(hipFree(tangle.cells));
  char *other = deviceBytes(Size);
  moveCopy(exec, tangle.nodes[5], other);
  __asan_poison_memory_region(update.cell(5), Size);
  launch(exec, stream);
  expectPoisonIsFound(exec, update.cell(6));

  // After an update that fails, a node is checked once it has new parameters.
  EXPECT(hipGraphExecUpdate(exec, newGraph(), &badNode, &result) != hipSuccess);
  EXPECT(hipGetLastError() != hipSuccess);
  __asan_poison_memory_region(update.cell(6), Size);
  moveCopy(exec, tangle.nodes[7], other);
  expectUses(exec, other, "hipGraphExecMemcpyNodeSetParams1D");
}

// A child graph's change reaches all of its nodes, and none of its siblings'.
static void oneOfManyChildren() {
  const Tangle children[] = {Tangle(4), Tangle(4), Tangle(4)}, update(4);
  hipGraph_t parent = newGraph();
  hipGraphNode_t nodes[3] = {};
  for (size_t i = 0; i < 3; ++i) {
    EXPECT_OK(hipGraphAddChildGraphNode(&nodes[i], parent, nullptr, 0,
                                        children[i].graph));
    EXPECT_OK(hipGraphDestroy(children[i].graph));
  }
  hipGraphExec_t exec = instantiate(parent);
  EXPECT_OK(hipGraphExecChildGraphNodeSetParams(exec, nodes[1], update.graph));
  EXPECT_OK(hipFree(children[1].cells));
  launch(exec, stream);
  for (char *cell : {children[0].cell(3), update.cell(3), children[2].cell(3)})
    expectPoisonIsFound(exec, cell);
}

static void updated() {
  char *first = deviceBytes(Size), *second = deviceBytes(Size),
       *third = deviceBytes(Size);
  hipGraph_t graph = newGraph(), update = newGraph();
  hipGraphNode_t node = addCopy(graph, first), badNode = nullptr;
  addCopy(update, second);
  hipGraphExec_t exec = instantiate(graph);
  hipGraphExecUpdateResult result{};
  EXPECT_OK(hipGraphExecUpdate(exec, update, &badNode, &result));
  EXPECT_OK(hipFree(first));
  launch(exec, stream);
  EXPECT_OK(hipFree(second));
  EXPECT_REFUSED(hipGraphLaunch(exec, stream), "heap-use-after-free");
  // The executable graph still goes by the first graph's nodes.
  EXPECT_OK(hipGraphExecMemcpyNodeSetParams1D(exec, node, third, source, Size,
                                              OnDevice));
  expectUses(exec, third, "hipGraphExecMemcpyNodeSetParams1D");
}

// Whatever a capture allows beside it still leaves it valid.
static void undisturbed() {
  char *block = deviceBytes(Size);
  hipStream_t other = newStream();
  char *pooled = poolBytes(Size, other), *managed = managedBytes(Size);
  hipGraph_t graph = capture(stream, [&] {
    EXPECT_OK(hipMemsetAsync(block, 6, Size, stream));
    EXPECT_OK(hipMemsetAsync(pooled, 1, Size, other));
    EXPECT_OK(hipFreeAsync(pooled, other));
    EXPECT_OK(hipFreeAsync(poolBytes(Size / 2, other), other));
    hipStreamCaptureMode mode = hipStreamCaptureModeRelaxed;
    EXPECT_OK(hipThreadExchangeStreamCaptureMode(&mode));
    EXPECT_OK(hipFree(deviceBytes(Size)));
    EXPECT_OK(hipFree(managed));
    EXPECT_OK(hipThreadExchangeStreamCaptureMode(&mode));
  });
  launch(instantiate(graph), stream);
  EXPECT_EQ(firstByte(block), 6);
}

// A free that HIP refuses leaves its block as it was.
static void refusedFree() {
  for (const auto allocate : {deviceBytes, managedBytes}) {
    char *block = allocate(Size);
    hipStream_t doomed = newStream();
    hipGraph_t graph = nullptr;
    EXPECT_OK(hipStreamBeginCapture(doomed, hipStreamCaptureModeGlobal));
    EXPECT_EQ(hipFree(block), hipErrorStreamCaptureUnsupported);
    EXPECT(hipStreamEndCapture(doomed, &graph) != hipSuccess);
    EXPECT_OK(hipStreamDestroy(doomed));
    EXPECT(!isPoisoned(block, Size) && isPoisoned(block + Size));
    EXPECT_OK(hipFree(block));
  }
}

// HIP 7 crashes on a destroyed stream.
// RUN: %if rocm-6.3 %{ %run %t refused-async-free %}
static void refusedAsyncFree() {
  char *block = poolBytes(Size, stream);
  hipStream_t destroyed = newStream();
  EXPECT_OK(hipStreamDestroy(destroyed));
  EXPECT(hipFreeAsync(block, destroyed) != hipSuccess);
  EXPECT_OK(hipMemset(block, 0, Size));
  EXPECT_OK(hipFree(block));
}

// HIP 5.2 has no allocation nodes, and takes the blocks from its pool at once.
static void scratch() {
  keepPoolMemory();
  char *result = deviceBytes(Size);
  hipGraphExec_t exec = instantiate(capture(stream, [&] {
    for (const size_t size : {7000, 6900}) {
      char *block = poolBytes(size, stream);
      EXPECT_OK(hipMemsetAsync(block, 8, size, stream));
      EXPECT_OK(hipMemcpyAsync(result, block, Size, OnDevice, stream));
      EXPECT_OK(hipFreeAsync(block, stream));
    }
  }));
  launch(exec, stream);
  launch(exec, stream);
  EXPECT_EQ(firstByte(result), 8);
}

// The structures of HIP 6.
struct AllocationParams {
  hipMemPoolProps pool;
  const void *accesses;
  size_t accessCount, size;
  char *block;
};

struct NodeParams {
  int type, reserved[3];
  union {
    long long padding[29];
    struct {
      int flags, reserved[3];
      hipMemcpy3DParms params;
    } copy;
    hipMemsetParams set;
  };
  long long reserved2;
};

#if HIP_VERSION_MAJOR >= 7
static hipMemsetParams driverSetting(char *block) { return setting(block); }
#else
struct DriverSetParams {
  void *dst;
  size_t pitch;
  unsigned value, elementSize;
  size_t width, height;
};

static DriverSetParams driverSetting(char *block) {
  return {block, 0, 1, 4, Size / 4, 1};
}
#endif

constexpr size_t None = 0;

static void newer() {
  hipGraphNode_t node = nullptr;
  char *block = deviceBytes(Size), *other = deviceBytes(Size);
  hipGraph_t graph = newGraph();
  NodeParams params{};
  params.type = 2;
  params.set = setting(block);
  EXPECT_OK(callHip("hipGraphAddNode", &node, graph, nullptr, None, &params));
  hipGraphExec_t exec = instantiate(graph), disabled = instantiate(graph),
                 moved = instantiate(graph);
  EXPECT_OK(callHip("hipGraphNodeSetEnabled", disabled, node, 0));
  params.set = setting(other);
  EXPECT_OK(callHip("hipGraphExecNodeSetParams", moved, node, &params));
  __asan_poison_memory_region(block, Size);
  launch(disabled, stream);
  EXPECT_OK(callHip("hipGraphNodeSetEnabled", disabled, node, 1));
  EXPECT_REFUSED(callHip("hipGraphLaunch_spt", disabled, stream),
                 "use-after-poison", " in hipGraphLaunch_spt ");
  __asan_unpoison_memory_region(block, Size);
  expectUses(exec, block, "hipGraphAddNode");
  expectUses(moved, other, "hipGraphExecNodeSetParams");

  block = deviceBytes(Size);
  graph = newGraph();
  params.type = 1;
  params.copy = {0, {}, copy3D(block, source, Size)};
  EXPECT_OK(callHip("hipGraphAddNode", &node, graph, nullptr, None, &params));
  expectUses(instantiate(graph), block, "hipGraphAddNode");

  block = deviceBytes(Size);
  graph = newGraph();
  void *context = nullptr;
  EXPECT_OK(callHip("hipDevicePrimaryCtxRetain", &context, 0));
  const auto copy = driverCopy3D<size_t>(block, source, Size);
  EXPECT_OK(callHip("hipDrvGraphAddMemcpyNode", &node, graph, nullptr, None,
                    &copy, context));
  exec = instantiate(graph), moved = instantiate(graph);
  expectUses(exec, block, "hipDrvGraphAddMemcpyNode");
  block = deviceBytes(Size);
  const auto change = driverCopy3D<size_t>(block, source, Size);
  EXPECT_OK(callHip("hipDrvGraphExecMemcpyNodeSetParams", moved, node, &change,
                    context));
  EXPECT_OK(callHip("hipDrvGraphMemcpyNodeSetParams", node, &change));
  launch(instantiate(graph), stream);
  expectUses(moved, block, "hipDrvGraphExecMemcpyNodeSetParams");

  block = deviceBytes(Size);
  graph = newGraph();
  const auto set = driverSetting(block);
  EXPECT_OK(callHip("hipDrvGraphAddMemsetNode", &node, graph, nullptr, None,
                    &set, context));
  exec = instantiate(graph), moved = instantiate(graph);
  other = deviceBytes(Size);
  const auto setOther = driverSetting(other);
  EXPECT_OK(callHip("hipDrvGraphExecMemsetNodeSetParams", moved, node,
                    &setOther, context));
  expectUses(exec, block, "hipDrvGraphAddMemsetNode");
  expectUses(moved, other, "hipDrvGraphExecMemsetNodeSetParams");

  // Captures of the per-thread stream, and into a graph that exists.
  block = deviceBytes(Size);
  EXPECT_OK(callHip("hipStreamBeginCapture_spt", nullptr, 0));
  EXPECT_OK(callHip("hipMemsetAsync_spt", block, 0, Size, nullptr));
  EXPECT_OK(callHip("hipStreamEndCapture_spt", nullptr, &graph));
  expectUses(instantiate(graph), block, "hipMemsetAsync_spt");
  block = deviceBytes(Size);
  graph = newGraph();
  EXPECT_OK(callHip("hipStreamBeginCaptureToGraph", stream, graph, nullptr,
                    nullptr, None, 0));
  EXPECT_OK(hipMemsetAsync(block, 0, Size, stream));
  EXPECT_OK(hipStreamEndCapture(stream, &graph));
  uint64_t instantiation[4] = {};
  EXPECT_OK(
      callHip("hipGraphInstantiateWithParams", &exec, graph, instantiation));
  expectUses(exec, block, "hipMemsetAsync");
}

static char *addAllocation(hipGraph_t graph, hipGraphNode_t *node) {
  AllocationParams params{};
  params.pool.allocType = hipMemAllocationTypePinned;
  params.pool.location = {hipMemLocationTypeDevice, 0};
  params.size = 100;
  EXPECT_OK(
      callHip("hipGraphAddMemAllocNode", node, graph, nullptr, None, &params));
  return params.block;
}

static void allocations() {
  hipGraph_t graph = newGraph();
  hipGraphNode_t node = nullptr;
  char *block = addAllocation(graph, &node);
  hipGraphExec_t exec = instantiate(graph);
  EXPECT_REFUSED(hipMemset(block, 0, 1), "use-of-unmapped-reservation");
  launch(exec, stream);
  EXPECT_OK(hipMemset(block, 0, 100));
  EXPECT(!isPoisoned(block, 100) && isPoisoned(block + 100));
  EXPECT_REFUSED(hipMemset(block, 0, 101), "0 bytes after 100-byte region",
                 " in hipGraphAddMemAllocNode ");
  EXPECT_OK(hipFreeAsync(block, stream));
  EXPECT_OK(hipStreamSynchronize(stream));
  EXPECT_REFUSED(hipMemset(block, 0, 1), "heap-use-after-free",
                 " in hipFreeAsync ");
  EXPECT_REFUSED(hipFree(block), "attempting double-free");

  for (const char *add :
       {"hipGraphAddMemFreeNode", "hipDrvGraphAddMemFreeNode"}) {
    graph = newGraph();
    block = addAllocation(graph, &node);
    hipGraphNode_t free = nullptr;
    EXPECT_OK(callHip(add, &free, graph, &node, size_t{1}, block));
    launch(instantiate(graph), stream);
    EXPECT_REFUSED(hipMemset(block, 0, 1), "heap-use-after-free", "freed by",
                   " in hipGraphLaunch ");
  }

  exec = instantiate(capture(stream, [&] {
    block = poolBytes(100, stream);
    EXPECT_OK(hipFreeAsync(block, stream));
    EXPECT_OK(hipMemsetAsync(block, 0, 100, stream));
  }));
  EXPECT_REFUSED(hipGraphLaunch(exec, stream), "heap-use-after-free",
                 " in hipMallocAsync ", " in hipMemsetAsync ");

  exec = instantiate(capture(stream, [&] {
    block = poolBytes(100, stream);
    EXPECT_OK(hipMemsetAsync(block, 0, 101, stream));
  }));
  EXPECT_REFUSED(hipGraphLaunch(exec, stream), "0 bytes after 100-byte region");
}

// RUN: %if !rocm-5.2 %{ %env_asan_opts=detect_device_leaks=1 not %run %t leak 2>&1 | FileCheck %s %}
static void leak() {
  launch(instantiate(capture(stream,
                             [] {
                               poolBytes(100, stream);
                               EXPECT_OK(
                                   hipFreeAsync(poolBytes(7, stream), stream));
                             })),
         stream);
  instantiate(capture(stream, [] { poolBytes(20, stream); }));
  EXPECT_OK(hipFree(source));
}
// CHECK: SUMMARY: AddressSanitizer: 100 byte(s) leaked in 1 allocation(s).

int main(int, char **argv) {
  stream = newStream();
  source = deviceBytes(Size);
  return runHipModes(argv, {{"captured", captured},
                            {"added", added},
                            {"changed", changed},
                            {"nested", nested},
                            {"changed-child", changedChild},
                            {"cloned", cloned},
                            {"one-of-many", oneOfMany},
                            {"one-of-many-children", oneOfManyChildren},
                            {"updated", updated},
                            {"undisturbed", undisturbed},
                            {"scratch", scratch},
                            {"newer", newer},
                            {"allocations", allocations},
                            {"refused-free", refusedFree},
                            {"refused-async-free", refusedAsyncFree},
                            {"leak", leak}});
}
