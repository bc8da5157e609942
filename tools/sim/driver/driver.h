// The kernel driver's state for this process, and its requests.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef AMDGPU_SIM_DRIVER_DRIVER_H
#define AMDGPU_SIM_DRIVER_DRIVER_H

#include "driver/events.h"
#include "driver/fair_mutex.h"
#include "driver/kfd_abi.h"
#include "driver/memory.h"
#include "driver/topology.h"
#include "queues/scheduler.h"

#include <memory>
#include <mutex>

namespace sim {

/// Reads AMDGPU_SIM. A bad setting ends the process with one line.
Settings settingsFromEnvironment();

/// Made when the process first opens a device, and never destroyed: as in
/// Linux, buffers outlast the runtime and its descriptors. A forked child
/// starts without one. Thread-safe.
class Driver {
public:
  static Driver &open();
  /// Null if this process has not opened a device.
  static Driver *current();

  const Settings &settings() const { return settings_; }

  /// Serves a request on /dev/kfd, by the number within its ioctl code.
  void ioctl(unsigned number, void *argument);

  /// Runs `use` on the memory while no GPU is touching any.
  template <typename Use> auto withMemory(Use use) {
    const std::scoped_lock lock(mutex_);
    return use(memory_);
  }

  void printStatistics() const;

private:
  Driver();
  static void installForkHandlers();

  void serveLocked(unsigned number, void *argument);
  unsigned gpu(uint32_t id) const;

  void getApertures(kfd_ioctl_get_process_apertures_new_args &args) const;
  void setXnackMode(kfd_ioctl_set_xnack_mode_args &args);
  void enableRuntime(kfd::RuntimeEnableArgs &args);
  void allocate(kfd_ioctl_alloc_memory_of_gpu_args &args);
  void map(kfd_ioctl_map_memory_to_gpu_args &args);
  void unmap(kfd_ioctl_unmap_memory_from_gpu_args &args);
  void importDmabuf(kfd_ioctl_import_dmabuf_args &args);
  void exportDmabuf(kfd::ExportDmabufArgs &args);
  void importIpc(kfd::IpcImportArgs &args);
  void exportIpc(kfd::IpcExportArgs &args);
  void createEvent(kfd_ioctl_create_event_args &args);
  void waitForEvents(kfd_ioctl_wait_events_args &args);

  const Settings settings_;
  /// Guards all but the events, which have a lock of their own.
  FairMutex mutex_;
  Memory memory_;
  Events events_;
  std::shared_ptr<Storage> eventPage_;
  Scheduler scheduler_;
  /// Whether the runtime has asked for its queues' errors as exceptions.
  bool runtimeEnabled_ = false;
};

} // namespace sim

#endif
