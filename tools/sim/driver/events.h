// The driver's events, by which the runtime sleeps until a signal changes or a
// GPU faults.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef AMDGPU_SIM_DRIVER_EVENTS_H
#define AMDGPU_SIM_DRIVER_EVENTS_H

#include "driver/kfd_abi.h"

#include <condition_variable>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <span>
#include <vector>

namespace sim {

/// Thread-safe. Its lock is taken last, after the driver's.
class Events {
public:
  /// The mailboxes of the signal events, one slot each. A GPU writes to the
  /// slot before it interrupts.
  void setPage(std::span<uint64_t> slots);

  uint32_t create(uint32_t type, bool autoReset);
  void destroy(uint32_t id);
  void set(uint32_t id);
  void reset(uint32_t id);
  /// Returns false if the time ran out.
  bool wait(std::span<kfd::EventData> list, bool forAll, uint32_t milliseconds);

  /// Sets every event whose mailbox was written.
  void interrupt();
  void raiseMemoryFault(const kfd_hsa_memory_exception_data &fault);

  static bool hasMailbox(uint32_t type) {
    return type == KFD_IOC_EVENT_SIGNAL || type == KFD_IOC_EVENT_DEBUG_EVENT;
  }

private:
  struct Waiter;
  struct Event {
    uint32_t type;
    bool autoReset;
    bool signaled = false;
    bool destroyed = false;
    uint64_t age = 1;
    kfd_hsa_memory_exception_data fault = {};
    std::vector<Waiter *> waiters = {};
  };
  /// One thread's wait for one event.
  struct Waiter {
    std::shared_ptr<Event> event;
    std::condition_variable *wakeUp;
    bool activated = false;
  };

  const std::shared_ptr<Event> &find(uint32_t id);
  uint32_t takeSignalId();
  static void fire(Event &event);

  std::mutex mutex_;
  std::map<uint32_t, std::shared_ptr<Event>> events_;
  std::span<uint64_t> slots_;
  std::set<uint32_t> freeSignalIds_;
  /// Zero is no event's id: the runtime reads it as "none".
  uint32_t nextSignalId_ = 1;
  uint32_t nextOtherId_ = KFD_SIGNAL_EVENT_LIMIT;
};

} // namespace sim

#endif
