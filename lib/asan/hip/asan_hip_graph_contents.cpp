//===-- asan_hip_graph_contents.cpp ---------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Records which kinds of node each executable graph has, for
// detect_stream_races. HIP cannot be asked about an executable graph, so the
// nodes are read when the graph is instantiated.
//
//===----------------------------------------------------------------------===//

#include "asan/hip/asan_hip_graph_contents.h"

#include "asan/core/asan_stream_race_hooks.h"
#include "asan/core/asan_table.h"

namespace __asan {

namespace {
struct Record {
  uptr key;
  GraphContents contents;
};
}  // namespace

static RecordTable<Record> execs;

static void AddContents(const GraphNodes &nodes, GraphContents *contents) {
  for (const ListedNode &node : nodes) {
    switch (node.type) {
      case HipNodeParams::kKernel:
        contents->has_kernel = true;
        break;
      case HipNodeParams::kHostFunction:
        contents->has_host_node = true;
        break;
      case HipNodeParams::kEventWait:
      case HipNodeParams::kEventRecord:
      case HipNodeParams::kSemaphoreSignal:
      case HipNodeParams::kSemaphoreWait:
      case HipNodeParams::kValueBatch:
        contents->has_sync_node = true;
        break;
    }
  }
}

void RecordContentsOfGraphExec(HipGraphExec exec, const GraphNodes &nodes) {
  if (!DetectsStreamRaces())
    return;
  GraphContents contents = {};
  AddContents(nodes, &contents);
  const TableLock lock(&execs);
  execs.FindOrAdd(exec)->contents = contents;
}

void ForgetContentsOfGraphExec(HipGraphExec exec) {
  if (execs.IsEmpty())
    return;
  const TableLock lock(&execs);
  execs.Erase(execs.Find(exec));
}

GraphContents ContentsOfGraphExec(HipGraphExec exec) {
  const TableLock lock(&execs);
  const Record *record = execs.Find(exec);
  return record ? record->contents : GraphContents{};
}

}  // namespace __asan
