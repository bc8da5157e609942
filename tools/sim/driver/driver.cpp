// When the driver's state begins, and what fork and exit do to it.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "driver/driver.h"

#include <pthread.h>
#include <unistd.h>

#include <atomic>
#include <cstdlib>

namespace sim {
namespace {

constinit std::atomic<Driver *> instance = nullptr;
constinit std::mutex creationMutex;

[[gnu::destructor]] void atExit() {
  if (const Driver *driver = Driver::current();
      driver && driver->settings().Stats)
    driver->printStatistics();
}

} // namespace

Settings settingsFromEnvironment() {
  const char *text = std::getenv(amdgpu_sim::SettingsVariable);
  try {
    return amdgpu_sim::parseSettings(text ? text : "");
  } catch (const amdgpu_sim::SettingsError &error) {
    printLine(std::string(amdgpu_sim::SettingsVariable) + ": " + error.what());
    _exit(EXIT_FAILURE);
  }
}

Driver::Driver()
    : settings_(settingsFromEnvironment()), memory_(settings_),
      scheduler_(mutex_, memory_, events_) {}

Driver *Driver::current() { return instance.load(std::memory_order_acquire); }

Driver &Driver::open() {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, installForkHandlers);
  const std::scoped_lock lock(creationMutex);
  if (!current())
    instance.store(new Driver, std::memory_order_release);
  return *current();
}

void Driver::installForkHandlers() {
  const auto before = [] {
    creationMutex.lock();
    if (Driver *driver = current())
      driver->mutex_.lock();
  };
  const auto inParent = [] {
    if (Driver *driver = current())
      driver->mutex_.unlock();
    creationMutex.unlock();
  };
  // The child abandons its copy, locks and all. Destroying it would give back
  // pages that the parent is using.
  const auto inChild = [] {
    if (Driver *driver = instance.exchange(nullptr))
      driver->memory_.pool().closeFiles();
    creationMutex.unlock();
  };
  pthread_atfork(before, inParent, inChild);
}

void Driver::printStatistics() const {
  const Statistics &counted = scheduler_.statistics();
  printLine("instructions=" + std::to_string(counted.instructions) +
            " dispatches=" + std::to_string(counted.dispatches) +
            " sdma_bytes=" + std::to_string(counted.sdmaBytes));
}

} // namespace sim
