//===-- asan_hip_graph_kernels.h --------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The kernels that each executable graph launches. HIP tells nothing about such
// a graph, so they are listed when it is made, if launches are counted at all.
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

// Call these after HIP's success, with no lock held.

// A former graph with the same handle must have been forgotten.
void RecordGraphKernels(HipGraphExec exec, const GraphNodes &nodes);
// `nodes` give new kernels to the child graph `node`, or to all if null.
void UpdateGraphKernels(HipGraphExec exec, HipGraphNode node,
                        const GraphNodes &nodes);
void UpdateGraphKernel(HipGraphExec exec, HipGraphNode node,
                       const void *handle);
void EnableGraphKernel(HipGraphExec exec, HipGraphNode node, bool enabled);

void ForgetGraphKernels(HipGraphExec exec);

// What one launch of an executable graph counts as.
LaunchCounts CountKernelsOfGraph(const void *exec);
// Calls NameLaunchedKernel for its kernels.
void NameKernelsOfGraph(const void *exec);

}  // namespace __asan

#endif  // ASAN_HIP_GRAPH_KERNELS_H
