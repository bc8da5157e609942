//===-- asan_hip_graphs.cpp -----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What the nodes of graphs do to memory.
//
//===----------------------------------------------------------------------===//

#include "asan/hip/asan_hip_graphs.h"

#include "asan/check/asan_device_range.h"
#include "asan/core/asan_block_kind.h"
#include "asan/core/asan_blocks.h"
#include "asan/core/asan_table.h"
#include "asan/core/asan_written_map.h"
#include "asan/hip/asan_hip_free.h"
#include "asan/hip/asan_hip_graph_contents.h"
#include "asan/hip/asan_hip_graph_kernels.h"
#include "asan/hip/asan_hip_graph_memory.h"
#include "asan/hip/asan_hip_report.h"
#include "asan/hip/asan_hip_written.h"
#include "sanitizer_common/sanitizer_vector.h"

namespace __asan {

namespace {

struct NodeRecord {
  uptr key;
  // HIP destroys the nodes of a failed capture unseen. A node of this type at
  // the same address would have been recorded anew.
  u32 type;
  uptr step_count;  // A batch has one step for each of its operations.
  GraphStep *steps;
};

using Steps = Vector<GraphStep>;

struct ExecStep {
  HipGraphNode node;  // The outermost one, for a step of a child graph.
  bool enabled;
  GraphStep step;
};

using ExecSteps = InternalMmapVector<ExecStep>;

struct ExecRecord {
  uptr key;
  InternalMmapVectorNoCtor<ExecStep>
      steps;  // In an order that they may run in.
};

}  // namespace

static RecordTable<NodeRecord> nodes;
static RecordTable<ExecRecord> execs;

static void ListAccessSteps(const ScopedHipCall &call,
                            const HipAccesses &accesses, Steps *steps) {
  BufferedStackTrace stack;
  call.Unwind(&stack);
  const ThreadAndStack origin = RecordStack(stack);
  // An empty batch keeps a step, so that later parameters find their place.
  for (uptr i = 0; i < Max<uptr>(accesses.count, 1); i++)
    steps->PushBack({GraphStep::kAccess, origin,
                     accesses.count ? accesses[i] : HipAccess{}, 0});
}

static u32 TypeOf(HipGraphNode node) {
  u32 type = ~u32{0};
  real_hip::hipGraphNodeGetType(node, &type);
  return type;
}

static HipGraph ChildOf(HipGraphNode node) {
  HipGraph child = nullptr;
  real_hip::hipGraphChildGraphNodeGetGraph(node, &child);
  return child;
}

// Returns false if the node has none.
static bool ListSteps(HipGraphNode node, Steps *steps) {
  u32 type;
  {
    const TableLock lock(&nodes);
    const NodeRecord *record = nodes.Find(node);
    if (!record)
      return false;
    type = record->type;
    for (uptr i = 0; i < record->step_count; i++)
      steps->PushBack(record->steps[i]);
  }
  return TypeOf(node) == type;
}

static bool IsChildGraph(const Steps &steps) {
  return steps[0].kind == GraphStep::kChildGraph;
}

// Visits the recorded nodes in HIP's order, which is a topological one.
template <class Visitor>
static void ForEachNode(HipGraph graph, Visitor visit) {
  uptr count = 0;
  if (!graph || nodes.IsEmpty() ||
      real_hip::hipGraphGetNodes(graph, nullptr, &count) != kHipSuccess ||
      !count)
    return;
  InternalMmapVector<HipGraphNode> handles(count);
  if (real_hip::hipGraphGetNodes(graph, handles.data(), &count) != kHipSuccess)
    return;
  for (const HipGraphNode node : handles) {
    Steps steps;
    if (ListSteps(node, &steps))
      visit(node, steps);
  }
}

static void RecordSteps(HipGraphNode node, const GraphStep *steps, uptr count) {
  const u32 type = TypeOf(node);
  const TableLock lock(&nodes);
  NodeRecord *record = nodes.FindOrAdd(node);
  record->type = type;
  record->step_count = count;
  record->steps = static_cast<GraphStep *>(
      InternalReallocArray(record->steps, count, sizeof(GraphStep)));
  internal_memcpy(record->steps, steps, count * sizeof(GraphStep));
}

void RecordGraphNode(HipGraphNode node, const GraphStep &step) {
  RecordSteps(node, &step, 1);
}

void RecordAccessNode(const ScopedHipCall &call, HipGraphNode node,
                      const HipAccesses &accesses) {
  Steps steps;
  ListAccessSteps(call, accesses, &steps);
  RecordSteps(node, &steps[0], steps.Size());
}

void RecordChildGraphNode(HipGraphNode node, HipGraph original) {
  RecordGraphNode(node, MemoryStep(GraphStep::kChildGraph, nullptr));
  RecordGraphClone(ChildOf(node), original);
}

void RecordGraphClone(HipGraph clone, HipGraph original) {
  ForEachNode(original, [&](HipGraphNode node, const Steps &steps) {
    HipGraphNode twin = nullptr;
    if (real_hip::hipGraphNodeFindInClone(&twin, node, clone) != kHipSuccess)
      return;
    if (IsChildGraph(steps))
      RecordChildGraphNode(twin, ChildOf(node));
    else
      RecordSteps(twin, &steps[0], steps.Size());
  });
}

void ForgetGraphNode(HipGraphNode node) {
  Steps steps;
  if (ListSteps(node, &steps) && IsChildGraph(steps))
    ForgetGraph(ChildOf(node));
  const TableLock lock(&nodes);
  if (NodeRecord *record = nodes.Find(node)) {
    InternalFree(record->steps);
    nodes.Erase(record);
  }
}

void ForgetGraph(HipGraph graph) {
  ForEachNode(graph,
              [](HipGraphNode node, const Steps &) { ForgetGraphNode(node); });
}

static void Flatten(HipGraph graph, HipGraphNode outer, ExecSteps *steps) {
  ForEachNode(graph, [&](HipGraphNode node, const Steps &own) {
    if (IsChildGraph(own))
      Flatten(ChildOf(node), outer ? outer : node, steps);
    else
      for (uptr i = 0; i < own.Size(); i++)
        steps->push_back({outer ? outer : node, /*enabled=*/true, own[i]});
  });
}

static bool IsUnknownToHipSinceItsFree(const DeviceBox &box) {
  DeviceBlock block;
  return (GetDeviceAllocator().Find(box.beg, &block) ||
          GetDeviceAllocator().FindFormer(box.beg, &block)) &&
         IsApplicationHipBlock(block) &&
         KindOf(block) != DeviceBlockKind::kMapping && block.IsFreed() &&
         !IsKnownToHip(box.beg);
}

// From 6.4 on HIP prepares the copies here, and crashes on a freed block.
bool CheckGraphInstantiation(ScopedHipCall &call, HipGraph graph) {
  if (!HipIsAtLeast(6, 4))
    return true;
  ExecSteps steps;
  Flatten(graph, nullptr, &steps);
  for (const ExecStep &next : steps) {
    const HipAccess &access = next.step.access;
    if (!access.dst.beg || !access.src.beg)
      continue;
    const ScopedGraphNodeOrigin origin(next.step.origin);
    if ((IsUnknownToHipSinceItsFree(access.src) &&
         !CheckHipAccess(call, Reading(access.src))) ||
        (IsUnknownToHipSinceItsFree(access.dst) &&
         !CheckHipAccess(call, Writing(access.dst))))
      return false;
  }
  return true;
}

void ForgetGraphExec(HipGraphExec exec) {
  ForgetGraphKernels(exec);
  ForgetContentsOfGraphExec(exec);
  const TableLock lock(&execs);
  if (ExecRecord *record = execs.Find(exec)) {
    record->steps.Destroy();
    execs.Erase(record);
  }
}

void RecordGraphExec(HipGraphExec exec, HipGraph graph) {
  ForgetGraphExec(exec);
  RecordGraphKernels(exec, graph);
  RecordContentsOfGraphExec(exec, graph);
  ExecSteps steps;
  Flatten(graph, nullptr, &steps);
  if (steps.empty())
    return;
  const TableLock lock(&execs);
  ExecRecord *record = execs.FindOrAdd(exec);
  record->steps.Initialize(steps.size());
  for (const ExecStep &step : steps) record->steps.push_back(step);
}

// Visits the copies and sets of `node`, or all if it is null, under the lock.
template <class Visitor>
static void ForEachAccess(HipGraphExec exec, HipGraphNode node, Visitor visit) {
  const TableLock lock(&execs);
  if (ExecRecord *record = execs.Find(exec))
    for (ExecStep &step : record->steps)
      if (step.step.kind == GraphStep::kAccess && (!node || step.node == node))
        visit(step);
}

void StopCheckingGraphExec(HipGraphExec exec) {
  ForEachAccess(exec, nullptr, [](ExecStep &old) { old.step.access = {}; });
}

// Gives the node at least `count` steps. Returns false if it has none.
static bool MakeRoomForSteps(HipGraphExec exec, HipGraphNode node, uptr count) {
  const TableLock lock(&execs);
  ExecRecord *record = execs.Find(exec);
  if (!record)
    return false;
  auto &steps = record->steps;
  uptr present = 0, last = 0;
  for (uptr i = 0; i < steps.size(); i++) {
    if (steps[i].node == node && steps[i].step.kind == GraphStep::kAccess) {
      present++;
      last = i;
    }
  }
  if (!present || present >= count)
    return present;
  const uptr added = count - present;
  steps.resize(steps.size() + added);
  for (uptr i = steps.size() - 1; i > last; i--)
    steps[i] = steps[i > last + added ? i - added : last];
  return true;
}

void UpdateAccessNode(const ScopedHipCall &call, HipGraphExec exec,
                      HipGraphNode node, const HipAccesses &accesses) {
  Steps steps;
  ListAccessSteps(call, accesses, &steps);
  // It may be a child graph's node, which is not known by its own handle.
  if (!MakeRoomForSteps(exec, node, steps.Size())) {
    StopCheckingGraphExec(exec);
    return;
  }
  uptr used = 0;
  ForEachAccess(exec, node, [&](ExecStep &old) {
    if (used < steps.Size())
      old.step = steps[used++];
    else
      old.step.access = {};
  });
}

// HIP pairs the nodes by their order, and goes on knowing them by the handles
// of the first graph.
void UpdateGraphExec(HipGraphExec exec, HipGraphNode node, HipGraph graph) {
  UpdateGraphKernels(exec, node, graph);
  ExecSteps steps;
  Flatten(graph, nullptr, &steps);
  uptr count = 0;
  for (uptr i = 0; i < steps.size(); i++)
    if (steps[i].step.kind == GraphStep::kAccess)
      steps[count++] = steps[i];
  uptr used = 0;
  ForEachAccess(exec, node, [&](ExecStep &old) {
    if (used < count)
      old.step = steps[used].step;
    used++;
  });
  if (used != count)
    StopCheckingGraphExec(exec);
}

void EnableGraphExecNode(HipGraphExec exec, HipGraphNode node, bool enabled) {
  EnableGraphKernel(exec, node, enabled);
  ForEachAccess(exec, node, [&](ExecStep &old) { old.enabled = enabled; });
}

void ListAccessesOfGraphExec(HipGraphExec exec, Steps *steps) {
  ForEachAccess(exec, nullptr, [&](const ExecStep &next) {
    if (next.enabled)
      steps->PushBack(next.step);
  });
}

static bool CopyStep(HipGraphExec exec, uptr index, ExecStep *step) {
  if (execs.IsEmpty())
    return false;
  const TableLock lock(&execs);
  const ExecRecord *record = execs.Find(exec);
  if (!record || index >= record->steps.size())
    return false;
  *step = record->steps[index];
  return true;
}

GraphLaunch::GraphLaunch(ScopedHipCall &call, HipGraphExec exec,
                         HipStream stream)
    : call_(call) {
  ExecStep next;
  for (uptr i = 0; !refused_ && CopyStep(exec, i, &next); i++) {
    if (next.step.kind != GraphStep::kAccess) {
      Apply(next.step);
    } else if (next.enabled) {
      const ScopedGraphNodeOrigin origin(next.step.origin);
      refused_ = !CheckHipAccess(call, next.step.access, &stream);
      if (UNLIKELY(WritesAreTracked()))
        MarkDestination(next.step.access);
    }
  }
}

void GraphLaunch::Apply(const GraphStep &step) {
  DeviceBlock block;
  if (!FindGraphAllocation(step.allocation, &block))
    return;
  if (!call_.stack())
    call_.UnwindInto(&stack_);
  earlier_states_.push_back(block);
  if (step.kind == GraphStep::kAllocation)
    BeginGraphAllocation(block);
  else if (block.IsAllocated())
    EndGraphAllocation(block, RecordStack(stack_));
  else if (block.IsFreed())
    refused_ = ReportBadHipFree(call_, block, step.allocation);
}

void GraphLaunch::Finish(HipError error) {
  for (; error != kHipSuccess && !earlier_states_.empty();
       earlier_states_.pop_back())
    StoreGraphAllocation(earlier_states_.back());
}

}  // namespace __asan
