//===-- asan_hip_capture.cpp ----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Tells whether a call on a stream runs or is captured into a graph, and
// intercepts the calls that begin and end a capture.
//
//===----------------------------------------------------------------------===//

#include "asan/hip/asan_hip_capture.h"

#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_open_captures.h"

namespace __asan {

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
  // The null stream and hipStreamLegacy cannot be captured, and asking HIP
  // about them would be an error.
  if (UNLIKELY(AnyCaptureIsOpen()) &&
      reinterpret_cast<uptr>(stream) > kHipLegacyStream)
    active_ = IsCapturing(stream, &last_node_);
}

HipGraphNode StreamCapture::NewNode(HipError error) const {
  HipGraphNode node = nullptr;
  if (active_ && error == kHipSuccess)
    IsCapturing(stream_, &node);
  return node == last_node_ ? nullptr : node;
}

bool IsStreamIdle(HipStream stream) {
  const ScopedCaptureGuard guard;
  return guard.AllowsAnyCall() &&
         real_hip::hipStreamQuery(WithoutLegacyName(stream)) == kHipSuccess;
}

template <class RealCall>
static HipError BeginCapture(HipStream stream, RealCall real) {
  const ScopedCaptureBegin begin;
  const HipError error = real();
  if (error == kHipSuccess)
    begin.NoteSuccess(stream);
  return error;
}

template <class RealCall>
static HipError EndCapture(HipStream stream, RealCall real) {
  const OpenCapture capture(stream);
  const HipError error = real();
  if (error == kHipSuccess)
    capture.Forget();
  else
    capture.ForgetUnlessActive();
  return error;
}

}  // namespace __asan

using namespace __asan;

#define BEGIN_CAPTURE(name, ...)            \
  HIP_INTERCEPTOR_ENTER(name, __VA_ARGS__); \
  return BeginCapture(stream, [&] { return REAL_HIP(name)(__VA_ARGS__); })

#define END_CAPTURE(name, ...)              \
  HIP_INTERCEPTOR_ENTER(name, __VA_ARGS__); \
  return EndCapture(stream, [&] { return REAL_HIP(name)(__VA_ARGS__); })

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
