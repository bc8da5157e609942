//===-- asan_hip_graph_kernels.h --------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Records the kernels that each executable graph launches, if launches are
// being counted. HIP cannot be asked about an executable graph, so the kernels
// are listed when the graph is instantiated.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_GRAPH_KERNELS_H
#define ASAN_HIP_GRAPH_KERNELS_H

#include "asan/asan_internal.h"
#include "asan/core/asan_hip_types.h"
#include "asan/hip/asan_hip_graph_nodes.h"
#include "asan/report/asan_run_protocol.h"

namespace __asan {

struct LaunchCounts {
  sptr of[kLaunchOutcomes];
};

// Call these after the real HIP call has succeeded, with no lock held.

// A former graph with the same handle must have been forgotten.
void RecordGraphKernels(HipGraphExec exec, const GraphNodes &nodes);
// Replaces the kernels in the child graph of `node` with those of `nodes`. A
// null `node` stands for the whole graph.
void UpdateGraphKernels(HipGraphExec exec, HipGraphNode node,
                        const GraphNodes &nodes);
void UpdateGraphKernel(HipGraphExec exec, HipGraphNode node,
                       const void *handle);
void EnableGraphKernel(HipGraphExec exec, HipGraphNode node, bool enabled);

void ForgetGraphKernels(HipGraphExec exec);

// Returns how many kernels of each outcome one launch of the graph runs.
LaunchCounts CountKernelsOfGraph(const void *exec);
// Calls NameLaunchedKernel() for the graph's enabled kernels, if one of them is
// unchecked. It does so only once until the graph changes.
void NameKernelsOfGraph(const void *exec);

}  // namespace __asan

#endif  // ASAN_HIP_GRAPH_KERNELS_H
