//===-- asan_hip_graphs.h ---------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Records what the nodes of graphs do to memory, and checks that at each
// launch. HIP does not return the parameters of every kind of node, nor any of
// an executable graph, so they are kept here.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_GRAPHS_H
#define ASAN_HIP_GRAPHS_H

#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_hip_types.h"
#include "asan/hip/asan_hip_access.h"
#include "sanitizer_common/sanitizer_vector.h"

namespace __asan {

struct GraphStep {
  enum Kind : u8 { kAccess, kAllocation, kFree };

  Kind kind;
  ThreadAndStack origin;
  HipAccess access;
  uptr allocation;  // The address, for kAllocation and kFree.
};

inline GraphStep MemoryStep(GraphStep::Kind kind, const void *ptr) {
  return {kind, {}, {}, reinterpret_cast<uptr>(ptr)};
}

void RecordGraphNode(HipGraphNode node, const GraphStep &step);
// Also records the call's stack, so that a report can say where the node was
// set up.
void RecordAccessNode(const ScopedHipCall &call, HipGraphNode node,
                      const HipAccesses &accesses);
// `node` holds a copy of `original`.
void RecordChildGraphNode(HipGraphNode node, HipGraph original);
void RecordGraphClone(HipGraph clone, HipGraph original);

// Call these before HIP destroys the object, since its handle may be reused at
// once.
void ForgetGraphNode(HipGraphNode node);
void ForgetGraph(HipGraph graph);
void ForgetGraphExec(HipGraphExec exec);

// Returns false if the instantiation of `graph` must be refused.
bool CheckGraphInstantiation(ScopedHipCall &call, HipGraph graph);
void RecordGraphExec(HipGraphExec exec, HipGraph graph);
void UpdateAccessNode(const ScopedHipCall &call, HipGraphExec exec,
                      HipGraphNode node, const HipAccesses &accesses);
// Takes new parameters from `graph` for the child graph of `node`, or for all
// of `exec` if `node` is null.
void UpdateGraphExec(HipGraphExec exec, HipGraphNode node, HipGraph graph);
// Call it after an update has failed, perhaps half way. Each copy and set then
// goes unchecked until it gets new parameters.
void StopCheckingGraphExec(HipGraphExec exec);
void EnableGraphExecNode(HipGraphExec exec, HipGraphNode node, bool enabled);
// The copies and sets that a launch would make.
void ListAccessesOfGraphExec(HipGraphExec exec, Vector<GraphStep> *steps);

// Checks a launch, and follows its allocations and frees.
class GraphLaunch {
 public:
  GraphLaunch(ScopedHipCall &call, HipGraphExec exec, HipStream stream);
  bool refused() const { return refused_; }
  // Undoes the recorded allocations and frees if the launch has failed.
  void Finish(HipError error);

 private:
  void Apply(const GraphStep &step);

  ScopedHipCall &call_;
  bool refused_ = false;
  InternalMmapVector<DeviceBlock> earlier_states_;
  BufferedStackTrace stack_;
};

}  // namespace __asan

#endif  // ASAN_HIP_GRAPHS_H
