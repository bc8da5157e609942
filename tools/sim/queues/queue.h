// What the two kinds of queue have in common.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef AMDGPU_SIM_QUEUES_QUEUE_H
#define AMDGPU_SIM_QUEUES_QUEUE_H

#include "queues/gpu_port.h"

#include <atomic>
#include <cstdint>
#include <memory>

namespace sim {

struct Statistics {
  std::atomic<uint64_t> instructions = 0;
  std::atomic<uint64_t> dispatches = 0;
  std::atomic<uint64_t> sdmaBytes = 0;
};

/// A queue's addresses on its GPU.
struct Ring {
  uint64_t base;
  uint64_t size;
  uint64_t readPointer;
  uint64_t writePointer;
  /// Says where exceptions go. Zero if errors go to the inactive signal.
  uint64_t saveArea = 0;
};

/// From the least to the most eager to be stepped again.
enum class Progress : uint8_t {
  Idle,    ///< Empty, or blocked by a packet's condition.
  Waiting, ///< A kernel is asleep.
  Worked,
};

class Queue {
public:
  virtual ~Queue() = default;

  /// The host has written this value to the doorbell.
  virtual void ring(uint64_t value) = 0;
  /// Does a bounded slice of work, and never blocks. Throws PageFault.
  virtual Progress step() = 0;
};

std::unique_ptr<Queue> makeAqlQueue(GpuPort &port, const Ring &ring,
                                    Statistics &statistics);
std::unique_ptr<Queue> makeSdmaQueue(GpuPort &port, const Ring &ring,
                                     Statistics &statistics);

} // namespace sim

#endif
