//===-- asan_hip_graph_contents.h -------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Which kinds of node an executable graph has. No update changes that. It is
// kept only with detect_stream_races.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_GRAPH_CONTENTS_H
#define ASAN_HIP_GRAPH_CONTENTS_H

#include "asan/core/asan_hip_types.h"
#include "asan/hip/asan_hip_graph_nodes.h"

namespace __asan {

struct GraphContents {
  bool has_kernel;
  bool has_host_node;
  bool has_sync_node;  // Of an event, a semaphore or a value in memory.
};

void RecordContentsOfGraphExec(HipGraphExec exec, const GraphNodes &nodes);
void ForgetContentsOfGraphExec(HipGraphExec exec);
GraphContents ContentsOfGraphExec(HipGraphExec exec);

}  // namespace __asan

#endif  // ASAN_HIP_GRAPH_CONTENTS_H
