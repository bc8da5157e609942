//===-- asan_hip_capture.h --------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Tells whether a call on a stream runs or becomes a node of a graph.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_CAPTURE_H
#define ASAN_HIP_CAPTURE_H

#include "asan/core/asan_hip_types.h"

namespace __asan {

// A stream's capture state. Construct it before the real call. It asks HIP only
// while some capture is open, and uses only calls that a capture allows.
class StreamCapture {
 public:
  explicit StreamCapture(HipStream stream);

  // Also true once the capture has been invalidated.
  bool active() const { return active_; }

  // Returns the node that the call has added, or null. Each version of HIP runs
  // some calls at once, even during a capture.
  HipGraphNode NewNode(HipError error) const;

 private:
  const HipStream stream_;
  bool active_ = false;
  HipGraphNode last_node_ = nullptr;
};

// Whether the stream is known to have no work left.
bool IsStreamIdle(HipStream stream);

}  // namespace __asan

#endif  // ASAN_HIP_CAPTURE_H
