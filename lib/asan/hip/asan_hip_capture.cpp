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
#include "sanitizer_common/sanitizer_signal_deferral.h"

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

static atomic_uintptr_t own_calls_under_way;

ScopedNoCapture::ScopedNoCapture() {
  // Count this call before reading the captures, so that a capture that begins
  // either sees the call or is seen by it.
  atomic_fetch_add(&own_calls_under_way, 1, memory_order_seq_cst);
  holds_ = !atomic_load(&open_captures, memory_order_seq_cst);
}

ScopedNoCapture::~ScopedNoCapture() {
  atomic_fetch_sub(&own_calls_under_way, 1, memory_order_release);
}

bool IsStreamIdle(HipStream stream) {
  const ScopedNoCapture no_capture;
  return no_capture.holds() &&
         real_hip::hipStreamQuery(WithoutLegacyName(stream)) == kHipSuccess;
}

template <class RealCall>
static HipError BeginCapture(RealCall real) {
  constexpr u64 kTimeoutNanos = 1000000000;
  atomic_fetch_add(&open_captures, 1, memory_order_seq_cst);
  const u64 deadline = MonotonicNanoTime() + kTimeoutNanos;
  while (atomic_load(&own_calls_under_way, memory_order_seq_cst)) {
    if (MonotonicNanoTime() > deadline) {
      VReport(1, "%s: gave up waiting for another thread's HIP call\n",
              SanitizerToolName);
      break;
    }
    internal_sched_yield();
  }
  const HipError error = real();
  if (error != kHipSuccess)
    atomic_fetch_sub(&open_captures, 1, memory_order_relaxed);
  return error;
}

static HipError EndCapture(HipError error) {
  if (error == kHipSuccess)
    atomic_fetch_sub(&open_captures, 1, memory_order_relaxed);
  return error;
}

}  // namespace __asan

using namespace __asan;

#define BEGIN_CAPTURE(name, ...)            \
  HIP_INTERCEPTOR_ENTER(name, __VA_ARGS__); \
  return BeginCapture([&] { return REAL_HIP(name)(__VA_ARGS__); })

#define END_CAPTURE(name, ...)              \
  HIP_INTERCEPTOR_ENTER(name, __VA_ARGS__); \
  return EndCapture(REAL_HIP(name)(__VA_ARGS__))

HIP_INTERCEPTOR(hipStreamBeginCapture, HipStream stream, u32 mode) {
  BEGIN_CAPTURE(hipStreamBeginCapture, stream, mode);
}

HIP_INTERCEPTOR(hipStreamBeginCapture_spt, HipStream stream, u32 mode) {
  BEGIN_CAPTURE(hipStreamBeginCapture_spt, stream, mode);
}

HIP_INTERCEPTOR(hipStreamBeginCaptureToGraph, HipStream stream, HipGraph graph,
                const HipGraphNode *after, const void *edges, uptr count,
                u32 mode) {
  BEGIN_CAPTURE(hipStreamBeginCaptureToGraph, stream, graph, after, edges,
                count, mode);
}

HIP_INTERCEPTOR(hipStreamEndCapture, HipStream stream, HipGraph *graph) {
  END_CAPTURE(hipStreamEndCapture, stream, graph);
}

HIP_INTERCEPTOR(hipStreamEndCapture_spt, HipStream stream, HipGraph *graph) {
  END_CAPTURE(hipStreamEndCapture_spt, stream, graph);
}
