//===-- asan_hip_capture.cpp ----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Tells whether a call on a stream runs or becomes a node of a graph.
//
//===----------------------------------------------------------------------===//

#include "asan/hip/asan_hip_capture.h"

#include "asan/core/asan_hip_calls.h"

namespace __asan {

// Too high after a capture that failed, which only costs time.
static atomic_uintptr_t open_captures;

static bool IsCapturing(HipStream stream, HipGraphNode *last_node) {
  u32 status = 0;
  u64 id;
  HipGraph graph;
  const HipGraphNode *nodes = nullptr;
  uptr count = 0;
  if (real_hip::hipStreamGetCaptureInfo_v2(stream, &status, &id, &graph, &nodes,
                                           &count) != kHipSuccess)
    return false;
  *last_node = nodes && count == 1 ? nodes[0] : nullptr;
  return status;
}

StreamCapture::StreamCapture(HipStream stream) : stream_(stream) {
  // Null and hipStreamLegacy cannot be captured, and to ask would be an error.
  if (UNLIKELY(atomic_load_relaxed(&open_captures)) &&
      reinterpret_cast<uptr>(stream) > kHipLegacyStream)
    active_ = IsCapturing(stream, &last_node_);
}

HipGraphNode StreamCapture::NewNode(HipError error) const {
  HipGraphNode node = nullptr;
  if (active_ && error == kHipSuccess)
    IsCapturing(stream_, &node);
  return node == last_node_ ? nullptr : node;
}

static HipError Count(HipError error, sptr change) {
  if (error == kHipSuccess)
    atomic_fetch_add(&open_captures, change, memory_order_relaxed);
  return error;
}

}  // namespace __asan

using namespace __asan;

#define COUNT(change, name, ...)            \
  HIP_INTERCEPTOR_ENTER(name, __VA_ARGS__); \
  return Count(REAL_HIP(name)(__VA_ARGS__), change)

HIP_INTERCEPTOR(hipStreamBeginCapture, HipStream stream, u32 mode) {
  COUNT(1, hipStreamBeginCapture, stream, mode);
}

HIP_INTERCEPTOR(hipStreamBeginCapture_spt, HipStream stream, u32 mode) {
  COUNT(1, hipStreamBeginCapture_spt, stream, mode);
}

HIP_INTERCEPTOR(hipStreamBeginCaptureToGraph, HipStream stream, HipGraph graph,
                const HipGraphNode *after, const void *edges, uptr count,
                u32 mode) {
  COUNT(1, hipStreamBeginCaptureToGraph, stream, graph, after, edges, count,
        mode);
}

HIP_INTERCEPTOR(hipStreamEndCapture, HipStream stream, HipGraph *graph) {
  COUNT(-1, hipStreamEndCapture, stream, graph);
}

HIP_INTERCEPTOR(hipStreamEndCapture_spt, HipStream stream, HipGraph *graph) {
  COUNT(-1, hipStreamEndCapture_spt, stream, graph);
}
