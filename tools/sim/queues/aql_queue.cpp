// The command processor: runs the AQL packets of one queue, one after another.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "driver/topology.h"
#include "queues/aql_packets.h"
#include "queues/queue.h"

#include <hsa/amd_hsa_queue.h>
#include <hsa/amd_hsa_signal.h>
#include <hsa/hsa.h>

#include <bit>
#include <cstddef>
#include <optional>

namespace sim {
namespace {

using namespace aql;
using kfd::Exception;

constexpr uint64_t packetSize = 64;
constexpr uint64_t instructionsPerSlice = 20'000;
constexpr unsigned gpuAddressBits = 48;

/// The same error, as a runtime reads it from a queue's inactive signal.
int64_t inactiveSignalValue(Exception exception) {
  switch (exception) {
  case Exception::Dimensions:
    return 1U << 1;
  case Exception::GroupMemory:
    return 1U << 2;
  case Exception::Code:
    return 1U << 3;
  case Exception::PacketFormat:
    return 1U << 5;
  case Exception::WorkgroupSize:
    return 1U << 6;
  case Exception::ApertureViolation:
    return 1U << 29;
  case Exception::Trap:
    return 1U << 31;
  }
  __builtin_unreachable();
}

std::optional<Exception> errorIn(const hsa_kernel_dispatch_packet_t &packet) {
  constexpr uint32_t maxGroupMemory = 64 * 1024;
  constexpr uint64_t maxWorkgroupSize = 1024;
  if (packet.setup %
          (1U << HSA_KERNEL_DISPATCH_PACKET_SETUP_WIDTH_DIMENSIONS) ==
      0)
    return Exception::Dimensions;
  if (packet.group_segment_size > maxGroupMemory)
    return Exception::GroupMemory;
  if (packet.kernel_object == 0)
    return Exception::Code;
  if (uint64_t{packet.workgroup_size_x} * packet.workgroup_size_y *
          packet.workgroup_size_z >
      maxWorkgroupSize)
    return Exception::WorkgroupSize;
  return std::nullopt;
}

class AqlQueue final : public Queue {
public:
  AqlQueue(GpuPort &port, const Ring &ring, Statistics &statistics)
      : port_(port), ring_(ring), statistics_(statistics) {}

  // With several producers, a lower value may overwrite a higher one before we
  // look. The write index has them all.
  void ring(uint64_t /*value*/) override {
    writeIndex_ = port_.load<uint64_t>(ring_.writePointer);
  }

  Progress step() override {
    if (failed_ || (!fetched_ && !fetch()))
      return Progress::Idle;
    switch (packet_.type) {
    case HSA_PACKET_TYPE_KERNEL_DISPATCH:
      return runKernel();
    case HSA_PACKET_TYPE_BARRIER_AND:
    case HSA_PACKET_TYPE_BARRIER_OR:
      return barrierIsOpen() ? retire() : Progress::Idle;
    case HSA_PACKET_TYPE_VENDOR_SPECIFIC:
      return runVendorPacket();
    default:
      unknown("AQL packet type " + std::to_string(packet_.type), slot());
    }
  }

private:
  [[noreturn]] static void unknown(const std::string &name, uint64_t address) {
    stop("unknown " + name + " at " + hex(address));
  }

  uint64_t slot() const {
    return ring_.base + readIndex_ * packetSize % ring_.size;
  }
  /// The amd_queue_t, of which the read pointer is a field.
  uint64_t descriptor() const {
    return ring_.readPointer - offsetof(amd_queue_t, read_dispatch_id);
  }
  int64_t valueOf(hsa_signal_t signal) {
    return port_.load<int64_t>(signal.handle + offsetof(amd_signal_t, value));
  }

  bool fetch() {
    if (readIndex_ >= writeIndex_ ||
        port_.load<uint8_t>(slot()) == HSA_PACKET_TYPE_INVALID)
      return false;
    packet_ = port_.read<AnyPacket>(slot());
    fetched_ = true;
    startTime_ = gpuClock();
    return true;
  }

  bool barrierIsOpen() {
    const auto barrier = std::bit_cast<hsa_barrier_and_packet_t>(packet_);
    unsigned met = 0;
    unsigned unmet = 0;
    for (const hsa_signal_t signal : barrier.dep_signal)
      if (signal.handle)
        ++(valueOf(signal) == 0 ? met : unmet);
    return unmet == 0 ||
           (packet_.type == HSA_PACKET_TYPE_BARRIER_OR && met != 0);
  }

  bool valueBarrierIsOpen() {
    const auto barrier = std::bit_cast<BarrierValuePacket>(packet_);
    if (!barrier.signal.handle)
      return true;
    const int64_t value = valueOf(barrier.signal) & barrier.mask;
    switch (barrier.condition) {
    case HSA_SIGNAL_CONDITION_EQ:
      return value == barrier.value;
    case HSA_SIGNAL_CONDITION_NE:
      return value != barrier.value;
    case HSA_SIGNAL_CONDITION_LT:
      return value < barrier.value;
    case HSA_SIGNAL_CONDITION_GTE:
      return value >= barrier.value;
    default:
      unknown("barrier condition " + std::to_string(barrier.condition), slot());
    }
  }

  Progress runVendorPacket() {
    switch (packet_.vendorFormat) {
    case Pm4Commands:
      runPm4();
      return retire();
    case BarrierValue:
      return valueBarrierIsOpen() ? retire() : Progress::Idle;
    default:
      unknown("AQL vendor packet " + std::to_string(packet_.vendorFormat),
              slot());
    }
  }

  /// The runtime uses PM4 to invalidate caches after it has loaded code.
  void runPm4() {
    const auto packet = std::bit_cast<Pm4Packet>(packet_);
    const uint64_t end = packet.commands + packet.words * sizeof(uint32_t);
    for (uint64_t address = packet.commands; address < end;) {
      const auto header = port_.read<Pm4Header>(address);
      if (header.opcode == Pm4AcquireMemory)
        port_.code().clear();
      else if (header.opcode != Pm4Nop)
        unknown("PM4 packet " + hex(header.opcode), address);
      address += (header.wordsAfterSecond + 2) * sizeof(uint32_t);
    }
  }

  Progress runKernel() {
    try {
      if (!dispatch_) {
        const auto packet =
            std::bit_cast<hsa_kernel_dispatch_packet_t>(packet_);
        if (const auto error = errorIn(packet))
          return fail(*error);
        dispatch_.emplace(port_, port_.code(),
                          isa::Launch{packet, slot(), descriptor(), readIndex_,
                                      ldsAperture, scratchAperture});
        ++statistics_.dispatches;
      }
      const uint64_t before = dispatch_->instructionsExecuted();
      const auto status = dispatch_->step(instructionsPerSlice);
      statistics_.instructions += dispatch_->instructionsExecuted() - before;
      if (status != isa::Dispatch::Status::Done)
        return status == isa::Dispatch::Status::Waiting ? Progress::Waiting
                                                        : Progress::Worked;
    } catch (const isa::MemoryFault &fault) {
      if (fault.address >> gpuAddressBits == 0)
        throw;
      return fail(Exception::ApertureViolation);
    } catch (const isa::Trap &) {
      return fail(Exception::Trap);
    } catch (const std::invalid_argument &error) {
      printLine("bad dispatch packet at " + hex(slot()) + ": " + error.what());
      return fail(Exception::PacketFormat);
    }
    dispatch_.reset();
    return retire();
  }

  Progress retire() {
    const uint64_t signal = packet_.completion.handle;
    fetched_ = false;
    port_.store<uint16_t>(slot(), HSA_PACKET_TYPE_INVALID);
    port_.store(ring_.readPointer, ++readIndex_);
    if (!signal)
      return Progress::Worked;
    if (port_.load<uint32_t>(descriptor() +
                             offsetof(amd_queue_t, queue_properties)) &
        AMD_QUEUE_PROPERTIES_ENABLE_PROFILING) {
      port_.store(signal + offsetof(amd_signal_t, start_ts), startTime_);
      port_.store(signal + offsetof(amd_signal_t, end_ts), gpuClock());
    }
    addToSignal(signal, -1);
    return Progress::Worked;
  }

  /// Halts the queue for good, and tells the runtime why.
  Progress fail(Exception error) {
    failed_ = true;
    dispatch_.reset();
    if (ring_.saveArea) {
      port_.raise(error, ring_.saveArea);
      return Progress::Worked;
    }
    const auto signal = port_.read<hsa_signal_t>(
        descriptor() + offsetof(amd_queue_t, queue_inactive_signal));
    addToSignal(signal.handle, inactiveSignalValue(error) - valueOf(signal));
    return Progress::Worked;
  }

  void addToSignal(uint64_t signal, int64_t amount) {
    // The host may destroy the signal as soon as its value changes.
    const auto mailbox = port_.load<uint64_t>(
        signal + offsetof(amd_signal_t, event_mailbox_ptr));
    const auto event =
        port_.load<uint32_t>(signal + offsetof(amd_signal_t, event_id));
    port_.add(signal + offsetof(amd_signal_t, value), amount);
    if (mailbox) {
      port_.store<uint64_t>(mailbox, event);
      port_.interrupt(event);
    }
  }

  GpuPort &port_;
  const Ring ring_;
  Statistics &statistics_;
  uint64_t readIndex_ = 0;
  uint64_t writeIndex_ = 0;
  bool failed_ = false;
  /// Whether packet_ is the one at readIndex_.
  bool fetched_ = false;
  AnyPacket packet_{};
  uint64_t startTime_ = 0;
  std::optional<isa::Dispatch> dispatch_;
};

} // namespace

std::unique_ptr<Queue> makeAqlQueue(GpuPort &port, const Ring &ring,
                                    Statistics &statistics) {
  return std::make_unique<AqlQueue>(port, ring, statistics);
}

} // namespace sim
