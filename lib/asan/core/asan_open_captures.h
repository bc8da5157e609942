//===-- asan_open_captures.h ------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Tracks the program's open stream captures, and keeps our own HIP calls from
// invalidating them.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_OPEN_CAPTURES_H
#define ASAN_OPEN_CAPTURES_H

#include "asan/core/asan_hip_types.h"
#include "sanitizer_common/sanitizer_signal_deferral.h"

namespace __asan {

bool AnyCaptureIsOpen();

// Spans the program's call that begins a capture. It waits for other threads'
// guards to end.
class ScopedCaptureBegin {
 public:
  ScopedCaptureBegin();
  ~ScopedCaptureBegin();
  ScopedCaptureBegin(const ScopedCaptureBegin &) = delete;
  ScopedCaptureBegin &operator=(const ScopedCaptureBegin &) = delete;

  void NoteSuccess(HipStream stream) const;
};

// Refers to the capture that was begun on a stream, if any. Construct it before
// a call that may end the capture: afterwards, the stream's handle may already
// belong to another capture.
class OpenCapture {
 public:
  explicit OpenCapture(HipStream stream);

  void Forget() const;
  // For a call that failed to end the capture, which may then still be active.
  void ForgetUnlessActive() const;

 private:
  HipStream stream_;
  uptr key_ = 0;
  u64 number_ = 0;
};

void ForgetCapturesOfDevice(int device);

// Spans a call of ours that could invalidate a capture, even another thread's.
// No capture begins meanwhile. Make the call only if the guard allows it.
class ScopedCaptureGuard {
 public:
  ScopedCaptureGuard();
  ~ScopedCaptureGuard();
  ScopedCaptureGuard(const ScopedCaptureGuard &) = delete;
  ScopedCaptureGuard &operator=(const ScopedCaptureGuard &) = delete;

  bool AllowsAnyCall() const;
  // Whether we may make a call about `stream` or one of its events. Such a call
  // does not harm captures of other streams. The stream must still exist.
  bool AllowsCallAbout(HipStream stream);

 private:
  const ScopedSignalDeferral deferral_;
  bool holds_off_captures_;
  bool is_relaxed_ = false;
  u32 other_mode_ = kHipCaptureModeRelaxed;
};

}  // namespace __asan

#endif  // ASAN_OPEN_CAPTURES_H
