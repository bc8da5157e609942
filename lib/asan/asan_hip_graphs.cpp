//===-- asan_hip_graphs.cpp -----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// What the nodes of graphs do to memory.
//
//===----------------------------------------------------------------------===//

#include "asan/asan_hip_graphs.h"

#include "asan/asan_hip_graph_memory.h"
#include "asan/asan_hip_report.h"
#include "asan/asan_hip_table.h"

namespace __asan {

namespace {

struct NodeRecord {
  uptr key;
  // HIP destroys the nodes of a failed capture unseen. A node of this type at
  // the same address would have been recorded anew.
  u32 type;
  GraphStep step;
};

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

static HipTable<NodeRecord> nodes;
static HipTable<ExecRecord> execs;

GraphStep AccessStep(const ScopedHipCall &call, const HipAccess &access) {
  BufferedStackTrace stack;
  call.Unwind(&stack);
  return {GraphStep::kAccess, RecordStack(stack), access, 0};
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

static GraphStep StepOf(HipGraphNode node) {
  NodeRecord record;
  {
    SpinMutexLock lock(&device_tables_mutex);
    const NodeRecord *found = nodes.Find(node);
    if (!found)
      return {};
    record = *found;
  }
  return TypeOf(node) == record.type ? record.step : GraphStep{};
}

// Visits the recorded nodes in HIP's order, which is a topological one.
template <class Visitor>
static void ForEachStep(HipGraph graph, Visitor visit) {
  uptr count = 0;
  if (!graph || nodes.IsEmpty() ||
      real_hip::hipGraphGetNodes(graph, nullptr, &count) != kHipSuccess ||
      !count)
    return;
  InternalMmapVector<HipGraphNode> handles(count);
  if (real_hip::hipGraphGetNodes(graph, handles.data(), &count) != kHipSuccess)
    return;
  for (const HipGraphNode node : handles) {
    const GraphStep step = StepOf(node);
    if (step.kind != GraphStep::kNothing)
      visit(node, step);
  }
}

void RecordGraphNode(HipGraphNode node, const GraphStep &step) {
  const u32 type = TypeOf(node);
  SpinMutexLock lock(&device_tables_mutex);
  NodeRecord *record = nodes.FindOrAdd(node);
  record->type = type;
  record->step = step;
}

void RecordChildGraphNode(HipGraphNode node, HipGraph original) {
  RecordGraphNode(node, MemoryStep(GraphStep::kChildGraph, nullptr));
  RecordGraphClone(ChildOf(node), original);
}

void RecordGraphClone(HipGraph clone, HipGraph original) {
  ForEachStep(original, [&](HipGraphNode node, const GraphStep &step) {
    HipGraphNode twin = nullptr;
    if (real_hip::hipGraphNodeFindInClone(&twin, node, clone) != kHipSuccess)
      ClearHipLastError();
    else if (step.kind == GraphStep::kChildGraph)
      RecordChildGraphNode(twin, ChildOf(node));
    else
      RecordGraphNode(twin, step);
  });
}

void ForgetGraphNode(HipGraphNode node) {
  if (StepOf(node).kind == GraphStep::kChildGraph)
    ForgetGraph(ChildOf(node));
  SpinMutexLock lock(&device_tables_mutex);
  nodes.Erase(nodes.Find(node));
}

void ForgetGraph(HipGraph graph) {
  ForEachStep(graph, [](HipGraphNode node, const GraphStep &) {
    ForgetGraphNode(node);
  });
}

static void Flatten(HipGraph graph, HipGraphNode outer, ExecSteps *steps) {
  ForEachStep(graph, [&](HipGraphNode node, const GraphStep &step) {
    if (step.kind == GraphStep::kChildGraph)
      Flatten(ChildOf(node), outer ? outer : node, steps);
    else
      steps->push_back({outer ? outer : node, /*enabled=*/true, step});
  });
}

void ForgetGraphExec(HipGraphExec exec) {
  SpinMutexLock lock(&device_tables_mutex);
  if (ExecRecord *record = execs.Find(exec)) {
    record->steps.Destroy();
    execs.Erase(record);
  }
}

void RecordGraphExec(HipGraphExec exec, HipGraph graph) {
  ForgetGraphExec(exec);
  ExecSteps steps;
  Flatten(graph, nullptr, &steps);
  if (steps.empty())
    return;
  SpinMutexLock lock(&device_tables_mutex);
  ExecRecord *record = execs.FindOrAdd(exec);
  record->steps.Initialize(steps.size());
  for (const ExecStep &step : steps) record->steps.push_back(step);
}

// Visits the copies and sets of `node`, or all if it is null, under the lock.
template <class Visitor>
static void ForEachAccess(HipGraphExec exec, HipGraphNode node, Visitor visit) {
  SpinMutexLock lock(&device_tables_mutex);
  if (ExecRecord *record = execs.Find(exec))
    for (ExecStep &step : record->steps)
      if (step.step.kind == GraphStep::kAccess && (!node || step.node == node))
        visit(step);
}

void StopCheckingGraphExec(HipGraphExec exec) {
  ForEachAccess(exec, nullptr, [](ExecStep &old) { old.step.access = {}; });
}

void UpdateGraphExecNode(HipGraphExec exec, HipGraphNode node,
                         const GraphStep &step) {
  bool found = false;
  ForEachAccess(exec, node, [&](ExecStep &old) {
    old.step = step;
    found = true;
  });
  // It may be a child graph's node, which is not known by its own handle.
  if (!found)
    StopCheckingGraphExec(exec);
}

// HIP pairs the nodes by their order, and goes on knowing them by the handles
// of the first graph.
void UpdateGraphExec(HipGraphExec exec, HipGraphNode node, HipGraph graph) {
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
  ForEachAccess(exec, node, [&](ExecStep &old) { old.enabled = enabled; });
}

static bool CopyStep(HipGraphExec exec, uptr index, ExecStep *step) {
  if (execs.IsEmpty())
    return false;
  SpinMutexLock lock(&device_tables_mutex);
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
  else if (block.state == DeviceBlock::kLive)
    EndGraphAllocation(block, RecordStack(stack_));
  else if (ViewDeviceChunk(block).IsQuarantined())
    refused_ = ReportBadHipFree(call_, block, step.allocation);
}

void GraphLaunch::Finish(HipError error) {
  for (; error != kHipSuccess && !earlier_states_.empty();
       earlier_states_.pop_back())
    StoreGraphAllocation(earlier_states_.back());
}

}  // namespace __asan
