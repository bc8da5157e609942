// The driver's events.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "driver/events.h"

#include "driver/system.h"

#include <algorithm>
#include <atomic>
#include <chrono>

namespace sim {
namespace {

constexpr uint64_t emptySlot = ~uint64_t{0};

} // namespace

void Events::setPage(std::span<uint64_t> slots) {
  const std::scoped_lock lock(mutex_);
  std::ranges::fill(slots, emptySlot);
  slots_ = slots;
}

const std::shared_ptr<Events::Event> &Events::find(uint32_t id) {
  const auto entry = events_.find(id);
  if (entry == events_.end())
    refuse(EINVAL);
  return entry->second;
}

uint32_t Events::takeSignalId() {
  if (!freeSignalIds_.empty())
    return freeSignalIds_.extract(freeSignalIds_.begin()).value();
  if (nextSignalId_ >= slots_.size())
    refuse(ENOSPC);
  return nextSignalId_++;
}

uint32_t Events::create(uint32_t type, bool autoReset) {
  const std::scoped_lock lock(mutex_);
  const uint32_t id = hasMailbox(type) ? takeSignalId() : nextOtherId_++;
  events_.emplace(id, std::make_shared<Event>(type, autoReset));
  return id;
}

void Events::destroy(uint32_t id) {
  const std::scoped_lock lock(mutex_);
  Event &event = *find(id);
  event.destroyed = true;
  fire(event);
  if (hasMailbox(event.type))
    freeSignalIds_.insert(id);
  events_.erase(id);
}

void Events::fire(Event &event) {
  event.signaled = !event.autoReset || event.waiters.empty();
  ++event.age;
  for (Waiter *waiter : event.waiters) {
    waiter->activated = true;
    waiter->wakeUp->notify_one();
  }
}

void Events::set(uint32_t id) {
  const std::scoped_lock lock(mutex_);
  fire(*find(id));
}

void Events::reset(uint32_t id) {
  const std::scoped_lock lock(mutex_);
  find(id)->signaled = false;
}

bool Events::wait(std::span<kfd::EventData> list, bool forAll,
                  uint32_t milliseconds) {
  std::unique_lock lock(mutex_);
  std::condition_variable wakeUp;
  std::vector<Waiter> waiters;
  for (const kfd::EventData &data : list)
    waiters.push_back({find(data.id), &wakeUp});

  for (size_t i = 0; i < list.size(); ++i) {
    Event &event = *waiters[i].event;
    const bool missed = event.type == KFD_IOC_EVENT_SIGNAL &&
                        list[i].lastAge != 0 && list[i].lastAge != event.age;
    waiters[i].activated = event.signaled || missed;
    event.signaled = event.signaled && !event.autoReset;
    event.waiters.push_back(&waiters[i]);
  }

  const auto lostEvent = [&] {
    return std::ranges::any_of(
        waiters, [](const Waiter &waiter) { return waiter.event->destroyed; });
  };
  const auto over = [&] {
    return forAll
               ? std::ranges::all_of(waiters, &Waiter::activated) || lostEvent()
               : std::ranges::any_of(waiters, &Waiter::activated);
  };
  // The largest timeout, which means none, comes to 49 days.
  const bool complete =
      wakeUp.wait_for(lock, std::chrono::milliseconds(milliseconds), over);
  for (Waiter &waiter : waiters)
    std::erase(waiter.event->waiters, &waiter);
  if (lostEvent())
    refuse(EIO);

  for (size_t i = 0; complete && i < list.size(); ++i) {
    const Event &event = *waiters[i].event;
    if (!waiters[i].activated)
      continue;
    if (event.type == KFD_IOC_EVENT_MEMORY)
      list[i].memoryFault = event.fault;
    else if (event.type == KFD_IOC_EVENT_SIGNAL && list[i].lastAge != 0)
      list[i].lastAge = event.age;
  }
  return complete;
}

void Events::interrupt() {
  const std::scoped_lock lock(mutex_);
  for (uint32_t id = 1; id < nextSignalId_; ++id) {
    const std::atomic_ref slot(slots_[id]);
    if (slot.load(std::memory_order_relaxed) == emptySlot)
      continue;
    slot.store(emptySlot);
    if (const auto entry = events_.find(id); entry != events_.end())
      fire(*entry->second);
  }
}

void Events::raiseMemoryFault(const kfd_hsa_memory_exception_data &fault) {
  const std::scoped_lock lock(mutex_);
  for (const auto &[id, event] : events_) {
    if (event->type != KFD_IOC_EVENT_MEMORY)
      continue;
    event->fault = fault;
    fire(*event);
  }
}

} // namespace sim
