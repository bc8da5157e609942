//===-- asan_hip_graphs.cpp -----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Records the copies, sets, allocations and frees of graphs' nodes, follows
// them through clones and updates, and checks them at each launch.
//
//===----------------------------------------------------------------------===//

#include "asan/hip/asan_hip_graphs.h"

#include "asan/check/asan_device_range.h"
#include "asan/core/asan_block_kind.h"
#include "asan/core/asan_blocks.h"
#include "asan/core/asan_stream_race_hooks.h"
#include "asan/core/asan_table.h"
#include "asan/core/asan_written_map.h"
#include "asan/hip/asan_hip_free.h"
#include "asan/hip/asan_hip_graph_contents.h"
#include "asan/hip/asan_hip_graph_exec_nodes.h"
#include "asan/hip/asan_hip_graph_kernels.h"
#include "asan/hip/asan_hip_graph_memory.h"
#include "asan/hip/asan_hip_graph_nodes.h"
#include "asan/hip/asan_hip_report.h"
#include "asan/hip/asan_hip_written.h"
#include "asan/report/asan_launch_counts.h"
#include "sanitizer_common/sanitizer_vector.h"

namespace __asan {

namespace {

// The steps of one node. A batch has one step for each of its operations, a
// child graph has none, and any other node has one. Copying this object shares
// the storage; Clone() does not.
class Steps {
 public:
  static Steps One(const GraphStep &step) {
    Steps steps = WithSize(1);
    steps[0] = step;
    return steps;
  }

  static Steps WithSize(uptr size) {
    Steps steps;
    steps.size_ = size;
    steps.rest_ = size > 1 ? static_cast<GraphStep *>(
                                 InternalAlloc((size - 1) * sizeof(GraphStep)))
                           : nullptr;
    return steps;
  }

  Steps Clone() const {
    Steps clone = WithSize(size_);
    for (uptr i = 0; i < size_; i++) clone[i] = (*this)[i];
    return clone;
  }

  // Takes over `other`'s steps.
  void Replace(const Steps &other) {
    Destroy();
    *this = other;
  }

  void Destroy() {
    if (rest_)
      InternalFree(rest_);
  }

  uptr size() const { return size_; }
  bool AreAccesses() const {
    return size_ && first_.kind == GraphStep::kAccess;
  }
  GraphStep &operator[](uptr i) { return i ? rest_[i - 1] : first_; }
  const GraphStep &operator[](uptr i) const {
    return i ? rest_[i - 1] : first_;
  }

 private:
  uptr size_;
  GraphStep first_;
  GraphStep *rest_;
};

struct NodeRecord {
  uptr key;
  // Detects a stale record, since HIP destroys the nodes of a failed capture
  // without a call that we see. A new node of the same type at the same address
  // would have replaced the record.
  u32 type;
  Steps steps;
};

struct ExecNode {
  bool enabled;
  u64 epoch;  // The graph's epoch when `steps` was set.
  Steps steps;
};

struct ExecRecord {
  uptr key;
  // Rises when an update may have changed nodes in ways that we do not know.
  // Copies and sets from an earlier epoch are not checked.
  u64 epoch;
  ExecNodes<ExecNode> nodes;  // In an order that they may run in.

  GraphStep StepOf(const ExecNode &node, uptr index) const {
    GraphStep step = node.steps[index];
    if (node.epoch != epoch)
      step.access = {};
    return step;
  }
};

// A place in the steps of an executable graph.
struct StepCursor {
  uptr node, step;
};

}  // namespace

// Where both are locked, `nodes` comes first.
static RecordTable<NodeRecord> nodes;
static RecordTable<ExecRecord> execs;

static Steps AccessSteps(const ScopedHipCall &call,
                         const HipAccesses &accesses) {
  UNINITIALIZED BufferedStackTrace stack;
  call.Unwind(&stack);
  const ThreadAndStack origin = RecordStack(stack);
  // An empty batch gets one empty step, so that AreAccesses() still holds.
  Steps steps = Steps::WithSize(Max<uptr>(accesses.count, 1));
  for (uptr i = 0; i < steps.size(); i++)
    steps[i] = {GraphStep::kAccess, origin,
                accesses.count ? accesses[i] : HipAccess{}, 0};
  return steps;
}

static const NodeRecord *RecordOf(const ListedNode &node)
    SANITIZER_REQUIRES(nodes) {
  const NodeRecord *record = nodes.Find(node.handle);
  return record && record->type == node.type ? record : nullptr;
}

// Calls `visit` with each node that has recorded steps, and with those steps.
template <class Visitor>
static void ForEachRecordedLocked(const GraphNodes &list, Visitor visit)
    SANITIZER_REQUIRES(nodes) {
  for (uptr i = 0; i < list.size(); i++) {
    const NodeRecord *record = RecordOf(list[i]);
    if (!record)
      i += list[i].descendants;
    else if (record->steps.size())
      visit(list[i], record->steps);
  }
}

template <class Visitor>
static void ForEachRecorded(const GraphNodes &list, Visitor visit) {
  const TableLock lock(&nodes);
  ForEachRecordedLocked(list, visit);
}

// The record takes over the steps.
static void Store(HipGraphNode node, u32 type, const Steps &steps)
    SANITIZER_REQUIRES(nodes) {
  NodeRecord *record = nodes.FindOrAdd(node);
  record->type = type;
  record->steps.Replace(steps);
}

static void Erase(HipGraphNode node) SANITIZER_REQUIRES(nodes) {
  if (NodeRecord *record = nodes.Find(node)) {
    record->steps.Destroy();
    nodes.Erase(record);
  }
}

static void RecordSteps(HipGraphNode node, const Steps &steps) {
  const u32 type = TypeOfNode(node);
  const TableLock lock(&nodes);
  Store(node, type, steps);
}

void RecordGraphNode(HipGraphNode node, const GraphStep &step) {
  RecordSteps(node, Steps::One(step));
}

void RecordAccessNode(const ScopedHipCall &call, HipGraphNode node,
                      const HipAccesses &accesses) {
  RecordSteps(node, AccessSteps(call, accesses));
}

void RecordChildGraphNode(HipGraphNode node, HipGraph original) {
  RecordSteps(node, Steps{});
  RecordGraphClone(ChildGraphOf(node), original);
}

// hipGraphNodeFindInClone searches the whole clone, so the nodes are paired by
// their order.
void RecordGraphClone(HipGraph clone, HipGraph original) {
  if (nodes.IsEmpty())
    return;
  const GraphNodes originals(original), twins(clone);
  if (originals.size() != twins.size())
    return;
  const TableLock lock(&nodes);
  for (uptr i = 0; i < twins.size(); i++) {
    if (const NodeRecord *record = RecordOf(originals[i]))
      Store(twins[i].handle, record->type, record->steps.Clone());
    else
      Erase(twins[i].handle);
  }
}

// The handle may be a bad one, so HIP is asked only about a recorded node.
static bool IsRecordedChildGraph(HipGraphNode node) {
  {
    const TableLock lock(&nodes);
    const NodeRecord *record = nodes.Find(node);
    if (!record || record->type != HipNodeParams::kChildGraph)
      return false;
  }
  return TypeOfNode(node) == HipNodeParams::kChildGraph;
}

void ForgetGraphNode(HipGraphNode node) {
  if (IsRecordedChildGraph(node))
    ForgetGraph(ChildGraphOf(node));
  const TableLock lock(&nodes);
  Erase(node);
}

void ForgetGraph(HipGraph graph) {
  if (nodes.IsEmpty())
    return;
  const GraphNodes list(graph);
  const TableLock lock(&nodes);
  for (const ListedNode &node : list) Erase(node.handle);
}

static bool IsUnknownToHipSinceItsFree(const DeviceBox &box) {
  DeviceBlock block;
  return (GetDeviceAllocator().Find(box.beg, &block) ||
          GetDeviceAllocator().FindFormer(box.beg, &block)) &&
         IsApplicationHipBlock(block) &&
         KindOf(block) != DeviceBlockKind::kMapping && block.IsFreed() &&
         !IsKnownToHip(box.beg);
}

// From version 6.4 on, HIP prepares a graph's copies when it instantiates the
// graph, and crashes if one of them uses a freed block.
bool CheckGraphInstantiation(ScopedHipCall &call, HipGraph graph) {
  if (!HipIsAtLeast(6, 4) || nodes.IsEmpty())
    return true;
  InternalMmapVector<GraphStep> copies;
  ForEachRecorded(GraphNodes(graph),
                  [&](const ListedNode &, const Steps &steps) {
                    for (uptr i = 0; i < steps.size(); i++)
                      if (steps[i].access.dst.beg && steps[i].access.src.beg)
                        copies.push_back(steps[i]);
                  });
  for (const GraphStep &copy : copies) {
    const HipAccess &access = copy.access;
    const ScopedGraphNodeOrigin origin(copy.origin);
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
    record->nodes.ForEach(nullptr,
                          [](ExecNode &node) { node.steps.Destroy(); });
    record->nodes.Destroy();
    execs.Erase(record);
  }
}

// Returns null if no record would be made of the graph, which saves the cost of
// listing its nodes.
static HipGraph IfFollowed(HipGraph graph) {
  return !nodes.IsEmpty() || LaunchesAreCounted() || DetectsStreamRaces()
             ? graph
             : nullptr;
}

void RecordGraphExec(HipGraphExec exec, HipGraph graph) {
  ForgetGraphExec(exec);
  const GraphNodes list(IfFollowed(graph));
  if (!list.size())
    return;
  RecordGraphKernels(exec, list);
  RecordContentsOfGraphExec(exec, list);
  ExecNodes<ExecNode> kept = {};
  kept.Reserve(list.size());
  ForEachRecorded(list, [&](const ListedNode &node, const Steps &steps) {
    kept.Add(node, {/*enabled=*/true, /*epoch=*/0, steps.Clone()});
  });
  kept.FinishAdding();
  const TableLock lock(&execs);
  execs.FindOrAdd(exec)->nodes = kept;
}

// Visits `node` if it is a copy or set, or the copies and sets in its child
// graph, with `execs` locked. A null `node` selects those of the whole graph.
// Returns how many nodes were visited.
template <class Visitor>
static uptr ForEachAccess(HipGraphExec exec, HipGraphNode node, Visitor visit) {
  const TableLock lock(&execs);
  const ExecRecord *record = execs.Find(exec);
  if (!record)
    return 0;
  uptr count = 0;
  record->nodes.ForEach(node, [&](ExecNode &found) {
    if (!found.steps.AreAccesses())
      return;
    visit(*record, found);
    count++;
  });
  return count;
}

static void SetSteps(const ExecRecord &exec, ExecNode *node,
                     const Steps &steps) {
  node->steps.Replace(steps.Clone());
  node->epoch = exec.epoch;
}

void StopCheckingGraphExec(HipGraphExec exec) {
  const TableLock lock(&execs);
  if (ExecRecord *record = execs.Find(exec))
    record->epoch++;
}

void UpdateAccessNode(const ScopedHipCall &call, HipGraphExec exec,
                      HipGraphNode node, const HipAccesses &accesses) {
  Steps steps = AccessSteps(call, accesses);
  const uptr count =
      ForEachAccess(exec, node, [&](const ExecRecord &record, ExecNode &old) {
        SetSteps(record, &old, steps);
      });
  steps.Destroy();
  // Without exactly one match, we cannot know which node HIP has changed.
  if (count != 1)
    StopCheckingGraphExec(exec);
}

// HIP pairs old and new nodes by their order, and keeps the handles of the
// graph that was instantiated.
void UpdateGraphExec(HipGraphExec exec, HipGraphNode node, HipGraph graph) {
  const GraphNodes list(IfFollowed(graph));
  UpdateGraphKernels(exec, node, list);
  const TableLock lock(&nodes);
  Vector<const Steps *> updates;
  ForEachRecordedLocked(list, [&](const ListedNode &, const Steps &steps) {
    if (steps.AreAccesses())
      updates.PushBack(&steps);
  });
  uptr used = 0;
  const uptr count =
      ForEachAccess(exec, node, [&](const ExecRecord &record, ExecNode &old) {
        if (used < updates.Size())
          SetSteps(record, &old, *updates[used++]);
      });
  if (count != updates.Size())
    StopCheckingGraphExec(exec);
}

void EnableGraphExecNode(HipGraphExec exec, HipGraphNode node, bool enabled) {
  EnableGraphKernel(exec, node, enabled);
  ForEachAccess(exec, node, [&](const ExecRecord &, ExecNode &old) {
    old.enabled = enabled;
  });
}

void ListAccessesOfGraphExec(HipGraphExec exec, Vector<GraphStep> *steps) {
  ForEachAccess(exec, nullptr, [&](const ExecRecord &record, ExecNode &node) {
    for (uptr i = 0; node.enabled && i < node.steps.size(); i++)
      steps->PushBack(record.StepOf(node, i));
  });
}

// Copies the next step of an enabled node, if there is one.
static bool TakeNextStep(HipGraphExec exec, StepCursor *at, GraphStep *step) {
  if (execs.IsEmpty())
    return false;
  const TableLock lock(&execs);
  const ExecRecord *record = execs.Find(exec);
  for (; record && at->node < record->nodes.size(); *at = {at->node + 1, 0}) {
    const ExecNode &node = record->nodes[at->node];
    if (node.enabled && at->step < node.steps.size()) {
      *step = record->StepOf(node, at->step++);
      return true;
    }
  }
  return false;
}

GraphLaunch::GraphLaunch(ScopedHipCall &call, HipGraphExec exec,
                         HipStream stream)
    : call_(call) {
  GraphStep step;
  for (StepCursor at = {}; !refused_ && TakeNextStep(exec, &at, &step);) {
    if (step.kind != GraphStep::kAccess) {
      Apply(step);
      continue;
    }
    const ScopedGraphNodeOrigin origin(step.origin);
    refused_ = !CheckHipAccess(call, step.access, &stream);
    if (UNLIKELY(WritesAreTracked()))
      MarkDestination(step.access);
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
