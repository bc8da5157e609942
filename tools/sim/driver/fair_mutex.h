// A mutex that its holder cannot take again ahead of a thread that is waiting.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef AMDGPU_SIM_DRIVER_FAIR_MUTEX_H
#define AMDGPU_SIM_DRIVER_FAIR_MUTEX_H

#include <mutex>

namespace sim {

/// The GPU's thread locks for every slice of work. With a plain mutex, a
/// running kernel would keep the program's requests out until it ended.
class FairMutex {
public:
  void lock() {
    const std::scoped_lock nextInLine(turnstile_);
    mutex_.lock();
  }
  void unlock() { mutex_.unlock(); }

private:
  std::mutex turnstile_;
  std::mutex mutex_;
};

} // namespace sim

#endif
