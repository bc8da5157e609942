// A process beside `run` that keeps a rank's file up to date. Launchers end a
// job with SIGKILL, which leaves `run` no time to write it.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_REPORT_KEEPER_H
#define AMDGPU_ASAN_REPORT_KEEPER_H

#include <cstdint>
#include <functional>

#include <sys/types.h>

namespace amdgpu_asan {

class Keeper {
public:
  /// They are called in the keeper's process.
  struct Tasks {
    /// When its result has changed, there is something new to save.
    std::function<std::uint64_t()> Progress;
    std::function<void()> Save;
    /// Comes after the last Save, if the process that made the keeper has died.
    std::function<void()> CleanUp;
  };

  explicit Keeper(const Tasks &Work);
  /// Waits until the keeper has saved what is new, and has ended.
  ~Keeper();
  Keeper(const Keeper &) = delete;
  Keeper &operator=(const Keeper &) = delete;

private:
  pid_t Pid;
  int Socket;
};

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_REPORT_KEEPER_H
