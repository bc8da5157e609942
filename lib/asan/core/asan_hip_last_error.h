//===-- asan_hip_last_error.h -----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Keeps our own calls of HIP from changing the thread's last error.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_LAST_ERROR_H
#define ASAN_HIP_LAST_ERROR_H

#include "asan/asan_internal.h"

namespace __asan {

// Puts the last error back as it was when the scope began.
class ScopedHipLastError {
 public:
  ScopedHipLastError();
  ~ScopedHipLastError();
  ScopedHipLastError(const ScopedHipLastError &) = delete;
  ScopedHipLastError &operator=(const ScopedHipLastError &) = delete;

  // Keeps the last error that the calls in the scope have set, since they were
  // made for the application.
  void Dismiss() { count_ = 0; }

  // HIP 7 has a second variable, for hipExtGetLastError.
  static constexpr uptr kMaxVariables = 2;

 private:
  uptr count_;
  int *variables_[kMaxVariables];
  int values_[kMaxVariables];
};

}  // namespace __asan

#endif  // ASAN_HIP_LAST_ERROR_H
