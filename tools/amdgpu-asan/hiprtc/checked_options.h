// The options with which hiprtc puts the bounds checks into a program.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_HIPRTC_CHECKED_OPTIONS_H
#define AMDGPU_ASAN_HIPRTC_CHECKED_OPTIONS_H

#include "hiprtc/library.h"

namespace amdgpu_asan::hiprtc {

/// Ours, followed by the program's own.
class CheckedOptions {
public:
  /// The first one in a process has the command prepare the plugin.
  CheckedOptions(const Library &Real, int OwnCount, const char **Own);
  ~CheckedOptions();
  CheckedOptions(const CheckedOptions &) = delete;
  CheckedOptions &operator=(const CheckedOptions &) = delete;

  /// False if this hiprtc cannot load the pass, or the program has chosen its
  /// sanitizers itself.
  bool exist() const { return Words; }
  int count() const { return Count; }
  const char **words() const { return Words; }

private:
  const char **Words = nullptr;
  int Count = 0;
};

} // namespace amdgpu_asan::hiprtc

#endif // AMDGPU_ASAN_HIPRTC_CHECKED_OPTIONS_H
