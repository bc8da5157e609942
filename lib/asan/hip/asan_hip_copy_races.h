//===-- asan_hip_copy_races.h -----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Tells detect_stream_races what HIP's copies, sets and graphs do to pinned
// memory, and when.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_COPY_RACES_H
#define ASAN_HIP_COPY_RACES_H

#include "asan/check/asan_stream_order.h"
#include "asan/core/asan_stream_race_hooks.h"
#include "asan/hip/asan_hip_access.h"

namespace __asan {

// How a call is ordered against the host, going by the function's name alone.
enum class AccessOrder : u8 {
  kBlocking,
  kAsync,
  kStreamValue,  // It writes or awaits a value, to order other work.
};

// Wraps a call that is not captured, and records its pending copies of pinned
// memory. It does nothing unless detect_stream_races is on.
class QueuedAccesses {
 public:
  QueuedAccesses(const ScopedHipCall &call, const HipAccesses &accesses,
                 HipStream stream, AccessOrder order) {
    if (DetectsStreamRaces())
      Begin(call, accesses, stream, order);
  }

  // For the copies and sets that a launch of `exec` makes.
  QueuedAccesses(const ScopedHipCall &call, HipGraphExec exec,
                 HipStream stream) {
    if (DetectsStreamRaces())
      Begin(call, exec, stream);
  }

  template <class RealCall>
  HipError Run(RealCall real) {
    const HipError error = real();
    if (UNLIKELY(call_) && error == kHipSuccess)
      Succeed();
    return error;
  }

 private:
  struct PinnedAccess {
    DeviceBox dst, src;  // Absent unless pinned.
    ThreadAndStack graph_node_origin;
  };

  void Begin(const ScopedHipCall &call, const HipAccesses &accesses,
             HipStream stream, AccessOrder order);
  void Begin(const ScopedHipCall &call, HipGraphExec exec, HipStream stream);
  void Add(const HipAccess &access, ThreadAndStack graph_node_origin);
  void Succeed();

  const ScopedHipCall *call_ = nullptr;
  OrderedStream stream_;
  StreamPoint before_;
  Vector<PinnedAccess> pinned_;
  // The call may let the host know that the stream's earlier work is done.
  bool may_tell_host_ = false;
  bool surely_waits_ = false;
};

}  // namespace __asan

#endif  // ASAN_HIP_COPY_RACES_H
