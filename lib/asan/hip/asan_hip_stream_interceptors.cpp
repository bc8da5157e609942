//===-- asan_hip_stream_interceptors.cpp ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The interceptor of hipStreamDestroy, which updates the records of the
// stream's fills, frees and capture.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_hip_calls.h"
#include "asan/core/asan_open_captures.h"
#include "asan/core/asan_pool_shadow.h"
#include "asan/hip/asan_hip_queued_frees.h"
#include "asan/hip/asan_hip_stream_fill.h"
#include "asan/hip/asan_hip_waits.h"

using namespace __asan;

// Destroying the stream is also the only way to end some failed captures.
HIP_INTERCEPTOR(hipStreamDestroy, HipStream stream) {
  HIP_INTERCEPTOR_ENTER(hipStreamDestroy, stream);
  ForgetFillsInStream(stream);
  BeforeStreamIsDestroyed(stream);
  const OpenCapture capture(stream);
  const HipWait wait = HipWait::ForStream(stream);
  const HipError error = wait.End(REAL_HIP(hipStreamDestroy)(stream));
  if (error == kHipSuccess)
    capture.Forget();
  WriteLatePoison();
  return error;
}
