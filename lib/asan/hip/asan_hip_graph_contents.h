//===-- asan_hip_graph_contents.h -------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Records which kinds of node an executable graph has, which no update can
// change. Records are kept only if detect_stream_races is on.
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
  bool has_sync_node;  // It uses an event, a semaphore or a value in memory.
};

void RecordContentsOfGraphExec(HipGraphExec exec, const GraphNodes &nodes);
void ForgetContentsOfGraphExec(HipGraphExec exec);
GraphContents ContentsOfGraphExec(HipGraphExec exec);

}  // namespace __asan

#endif  // ASAN_HIP_GRAPH_CONTENTS_H
