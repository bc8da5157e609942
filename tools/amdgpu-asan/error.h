// The one way in which the command fails: a line of text and an exit status.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_ERROR_H
#define AMDGPU_ASAN_ERROR_H

#include <cstdint>
#include <stdexcept>
#include <string>

namespace amdgpu_asan {

/// From 125 on as in env(1), so that they stand apart from a program's own.
enum class ExitStatus : std::uint8_t {
  BugMissed = 1,
  Usage = 2,
  Failure = 125,
  CannotExecute = 126,
  NotFound = 127,
};

/// what() is one line that names the cause and the remedy.
struct Error : std::runtime_error {
  Error(ExitStatus Status, const std::string &Message)
      : std::runtime_error(Message), Status(Status) {}
  ExitStatus Status;
};

inline Error usageError(const std::string &Message) {
  return {ExitStatus::Usage, Message + "; see 'amdgpu-asan --help'"};
}

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_ERROR_H
