// The thread that plays all GPUs.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "queues/scheduler.h"

#include "driver/private_heap.h"
#include "driver/topology.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <bit>
#include <csignal>

namespace sim {
namespace {

using namespace std::chrono_literals;

constexpr uint32_t doorbellsPerGpu = 1024;
constexpr uint64_t notRung = ~uint64_t{0};
constexpr uint32_t smallestRing = 1024;

// A doorbell is a plain store, so it has to be polled. Napping for a fraction
// of the time since the last work keeps both latency and idle cost low.
constexpr int idleTimePerNap = 8;
constexpr std::chrono::nanoseconds shortestNap = 10us;
constexpr std::chrono::nanoseconds longestNapInKernel = 250us;
constexpr std::chrono::nanoseconds longestNap = 10ms;
constexpr std::chrono::nanoseconds napWithoutQueues = 1h;
constexpr std::chrono::nanoseconds timerSlack = 5us;

/// The upper bits of a queue's percentage select a die.
bool isActive(uint64_t ringBase, uint32_t percentage) {
  return ringBase != 0 && static_cast<uint8_t>(percentage) != 0;
}

/// Blocks every signal while it lives, for a new thread to inherit.
class SignalsBlocked {
public:
  SignalsBlocked() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &previous_);
  }
  SignalsBlocked(const SignalsBlocked &) = delete;
  SignalsBlocked &operator=(const SignalsBlocked &) = delete;
  ~SignalsBlocked() { pthread_sigmask(SIG_SETMASK, &previous_, nullptr); }

private:
  sigset_t previous_{};
};

/// Gives a thread a stack of the usual size in the private heap, where no GPU
/// reaches it. The stack is never freed.
class PrivateStack {
public:
  PrivateStack() {
    pthread_attr_init(&attributes_);
    size_t size = 0;
    pthread_attr_getstacksize(&attributes_, &size);
    void *guard = heap::allocate(pageSize + size, pageSize);
    if (!guard)
      refuse(ENOMEM);
    syscall(SYS_mprotect, guard, pageSize, PROT_NONE);
    pthread_attr_setstack(&attributes_, pointerAt(addressOf(guard) + pageSize),
                          size);
  }
  PrivateStack(const PrivateStack &) = delete;
  PrivateStack &operator=(const PrivateStack &) = delete;
  ~PrivateStack() { pthread_attr_destroy(&attributes_); }

  const pthread_attr_t *attributes() const { return &attributes_; }

private:
  pthread_attr_t attributes_{};
};

} // namespace

Scheduler::Device &Scheduler::device(unsigned gpu) {
  if (const auto known = devices_.find(gpu); known != devices_.end())
    return known->second;
  const Memory::Handle page = memory_.allocate(
      gpu, 0, doorbellsPerGpu * sizeof(uint64_t),
      KFD_IOC_ALLOC_MEM_FLAGS_DOORBELL | KFD_IOC_ALLOC_MEM_FLAGS_WRITABLE);
  auto *doorbells =
      reinterpret_cast<uint64_t *>(memory_.storage(page)->bytes());
  return devices_[gpu] = {std::make_unique<GpuPort>(gpu, memory_, events_),
                          page,
                          {doorbells, doorbellsPerGpu}};
}

Scheduler::Slot &Scheduler::find(uint32_t id) {
  const auto entry = queues_.find(id);
  if (entry == queues_.end())
    refuse(EINVAL);
  return entry->second;
}

void Scheduler::createQueue(unsigned gpu, kfd_ioctl_create_queue_args &args,
                            bool raisesExceptions) {
  const bool aql = args.queue_type == KFD_IOC_QUEUE_TYPE_COMPUTE_AQL;
  const bool sdma = args.queue_type == KFD_IOC_QUEUE_TYPE_SDMA ||
                    args.queue_type == KFD_IOC_QUEUE_TYPE_SDMA_XGMI ||
                    args.queue_type == kfd::queueTypeSdmaByEngine;
  if (!(aql || sdma) || !std::has_single_bit(args.ring_size) ||
      args.ring_size < smallestRing)
    refuse(EINVAL);
  const uint32_t firstId = gpu * doorbellsPerGpu;
  uint32_t index = 0;
  while (queues_.contains(firstId + index))
    if (++index == doorbellsPerGpu)
      refuse(ENOMEM);

  const Device &owner = device(gpu);
  startThread();
  const Ring ring{args.ring_base_address, args.ring_size,
                  args.read_pointer_address, args.write_pointer_address,
                  raisesExceptions ? args.ctx_save_restore_address : 0};
  owner.doorbells[index] = notRung;
  args.queue_id = firstId + index;
  args.doorbell_offset =
      Memory::mmapOffset(owner.doorbellPage) + index * sizeof(uint64_t);
  queues_[args.queue_id] = {
      (aql ? makeAqlQueue : makeSdmaQueue)(*owner.port, ring, statistics_),
      owner.port.get(), &owner.doorbells[index],
      isActive(ring.base, args.queue_percentage)};
  anyQueue_ = true;
  wake();
}

void Scheduler::updateQueue(const kfd_ioctl_update_queue_args &args) {
  find(args.queue_id).active =
      isActive(args.ring_base_address, args.queue_percentage);
  wake();
}

void Scheduler::destroyQueue(uint32_t id) {
  if (queues_.erase(id) == 0)
    refuse(EINVAL);
  anyQueue_ = hasQueues();
}

void Scheduler::startThread() {
  if (started_)
    return;
  const SignalsBlocked blocked;
  // Neither joined nor detached: ASan would be asked about a thread that it
  // does not know.
  pthread_t thread = {};
  const auto body = [](void *self) -> void * {
    static_cast<Scheduler *>(self)->run();
  };
  const PrivateStack stack;
  if (const int error = pthread_create(&thread, stack.attributes(), body, this))
    refuse(error);
  started_ = true;
}

void Scheduler::run() {
  syscall(SYS_prctl, PR_SET_NAME, "amdgpu-sim");
  syscall(SYS_prctl, PR_SET_TIMERSLACK, timerSlack.count());
  auto lastWork = std::chrono::steady_clock::now();
  for (;;) {
    const Progress progress = stepAll();
    const auto now = std::chrono::steady_clock::now();
    if (progress == Progress::Worked) {
      lastWork = now;
    } else if (anyQueue_) {
      nap(std::clamp((now - lastWork) / idleTimePerNap, shortestNap,
                     progress == Progress::Waiting ? longestNapInKernel
                                                   : longestNap));
    } else {
      nap(napWithoutQueues);
      lastWork = std::chrono::steady_clock::now();
    }
  }
}

Progress Scheduler::stepAll() {
  Progress most = Progress::Idle;
  // Queues come and go whenever the lock is open.
  for (uint32_t next = 0;;) {
    const std::scoped_lock lock(driverMutex_);
    const auto entry = queues_.lower_bound(next);
    if (entry == queues_.end())
      return most;
    most = std::max(most, step(entry->second));
    next = entry->first + 1;
  }
}

Progress Scheduler::step(Slot &slot) {
  if (!slot.active || slot.faulted)
    return Progress::Idle;
  slot.port->forgetTranslations();
  try {
    const std::atomic_ref doorbell(*slot.doorbell);
    if (doorbell.load(std::memory_order_relaxed) != notRung)
      slot.queue->ring(doorbell.exchange(notRung));
    return slot.queue->step();
  } catch (const isa::MemoryFault &fault) {
    raiseFault(*slot.port, fault);
    return Progress::Idle;
  } catch (const std::exception &error) {
    stop(error.what());
  }
}

/// As the real driver does, stops all of the process's queues on that GPU, and
/// names the page rather than the byte.
void Scheduler::raiseFault(const GpuPort &port, const isa::MemoryFault &fault) {
  for (auto &[id, slot] : queues_)
    if (slot.port == &port)
      slot.faulted = true;
  using Reason = PageFault::Reason;
  const auto *pageFault = dynamic_cast<const PageFault *>(&fault);
  const Reason reason = pageFault ? pageFault->reason : Reason::NotPresent;
  kfd_hsa_memory_exception_data data = {};
  data.va = pageStart(fault.address);
  data.gpu_id = gpuId(port.gpu());
  data.failure.NotPresent = reason == Reason::NotPresent;
  data.failure.ReadOnly = reason == Reason::ReadOnly;
  data.failure.NoExecute = reason == Reason::NoExecute;
  events_.raiseMemoryFault(data);
}

void Scheduler::nap(std::chrono::nanoseconds length) {
  std::unique_lock lock(napMutex_);
  napEnd_.wait_for(lock, length, [&] { return woken_; });
  woken_ = false;
}

void Scheduler::wake() {
  {
    const std::scoped_lock lock(napMutex_);
    woken_ = true;
  }
  napEnd_.notify_one();
}

} // namespace sim
