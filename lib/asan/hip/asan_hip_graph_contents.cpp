//===-- asan_hip_graph_contents.cpp ---------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// HIP has no way to ask about an executable graph, so it is asked beforehand.
//
//===----------------------------------------------------------------------===//

#include "asan/hip/asan_hip_graph_contents.h"

#include "asan/core/asan_hip_calls.h"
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

// HIP 5.2 counts from 1, and has copies where the semaphores are now.
static u32 TypeOf(HipGraphNode node) {
  u32 type = 0;
  real_hip::hipGraphNodeGetType(node, &type);
  if (HipIsAtLeast(5, 3))
    return type;
  return type - 1 > HipNodeParams::kEventRecord ? HipNodeParams::kCopy
                                                : type - 1;
}

static void AddContents(HipGraph graph, GraphContents *contents) {
  uptr count = 0;
  if (real_hip::hipGraphGetNodes(graph, nullptr, &count) != kHipSuccess ||
      !count)
    return;
  InternalMmapVector<HipGraphNode> nodes(count);
  if (real_hip::hipGraphGetNodes(graph, nodes.data(), &count) != kHipSuccess)
    return;
  for (const HipGraphNode node : nodes) {
    HipGraph child = nullptr;
    switch (TypeOf(node)) {
      case HipNodeParams::kKernel:
        contents->has_kernel = true;
        break;
      case HipNodeParams::kHostFunction:
        contents->has_host_node = true;
        break;
      case HipNodeParams::kChildGraph:
        if (real_hip::hipGraphChildGraphNodeGetGraph(node, &child) ==
            kHipSuccess)
          AddContents(child, contents);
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

void RecordContentsOfGraphExec(HipGraphExec exec, HipGraph graph) {
  if (!DetectsStreamRaces())
    return;
  GraphContents contents = {};
  AddContents(graph, &contents);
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
