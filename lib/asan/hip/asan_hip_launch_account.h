//===-- asan_hip_launch_account.h -------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Counts a launch by its outcome, and warns if it fails.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_LAUNCH_ACCOUNT_H
#define ASAN_HIP_LAUNCH_ACCOUNT_H

#include "asan/core/asan_hip_calls.h"
#include "asan/hip/asan_hip_capture.h"
#include "asan/hip/asan_hip_graph_kernels.h"
#include "asan/hip/asan_hip_kernels.h"

namespace __asan {

// Construct it before the real launch, with no lock held. It counts the
// expected outcome at once, since the process may end before HIP returns.
// Settle() corrects the count afterwards.
class LaunchAccount {
 public:
  LaunchAccount(const ScopedHipCall &call, Launchable what,
                const KnownKernel &kernel, HipStream stream,
                const StreamCapture &capture);

  void Settle(HipError error) const;

 private:
  LaunchCounts OfSuccess() const;
  const char *Name() const;
  void ReportFailure(HipError error) const;

  const ScopedHipCall *call_;
  Launchable what_;
  KnownKernel kernel_;
  StreamCapture capture_;
  LaunchCounts counted_ = {};
};

}  // namespace __asan

#endif  // ASAN_HIP_LAUNCH_ACCOUNT_H
