// The thread that plays all GPUs: it watches the doorbells and gives each queue
// a slice of work in turn.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef AMDGPU_SIM_QUEUES_SCHEDULER_H
#define AMDGPU_SIM_QUEUES_SCHEDULER_H

#include "driver/fair_mutex.h"
#include "queues/queue.h"

#include <chrono>
#include <condition_variable>
#include <map>
#include <memory>
#include <mutex>

namespace sim {

/// Callers hold the driver's lock, except for wake and statistics. The thread
/// holds it for one slice at a time. It starts with the first queue and never
/// ends, so a Scheduler is never destroyed.
class Scheduler {
public:
  Scheduler(FairMutex &driverMutex, Memory &memory, Events &events)
      : driverMutex_(driverMutex), memory_(memory), events_(events) {}

  void createQueue(unsigned gpu, kfd_ioctl_create_queue_args &args,
                   bool raisesExceptions);
  void updateQueue(const kfd_ioctl_update_queue_args &args);
  void destroyQueue(uint32_t id);
  bool hasQueues() const { return !queues_.empty(); }

  /// The buffer that holds a GPU's doorbells.
  Memory::Handle doorbellPage(unsigned gpu) { return device(gpu).doorbellPage; }

  /// Cuts the thread's nap short.
  void wake();

  const Statistics &statistics() const { return statistics_; }

private:
  /// A GPU that has been used.
  struct Device {
    std::unique_ptr<GpuPort> port;
    Memory::Handle doorbellPage;
    std::span<uint64_t> doorbells;
  };
  struct Slot {
    std::unique_ptr<Queue> queue;
    GpuPort *port;
    uint64_t *doorbell;
    bool active;
    bool faulted = false;
  };

  Device &device(unsigned gpu);
  Slot &find(uint32_t id);
  void startThread();
  [[noreturn]] void run();
  Progress stepAll();
  Progress step(Slot &slot);
  void raiseFault(const GpuPort &port, const isa::MemoryFault &fault);
  void nap(std::chrono::nanoseconds length);

  FairMutex &driverMutex_;
  Memory &memory_;
  Events &events_;
  Statistics statistics_;
  std::map<unsigned, Device> devices_;
  /// A queue's id tells its GPU and its doorbell.
  std::map<uint32_t, Slot> queues_;
  std::atomic<bool> anyQueue_ = false;
  bool started_ = false;

  std::mutex napMutex_;
  std::condition_variable napEnd_;
  bool woken_ = false;
};

} // namespace sim

#endif
