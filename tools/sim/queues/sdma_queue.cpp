// A copy engine: runs the SDMA packets of one queue.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "queues/queue.h"
#include "queues/sdma_packets.h"

#include <algorithm>
#include <cstring>

namespace sim {
namespace {

using namespace sdma;

constexpr uint64_t bytesPerSlice = 1 << 20;
constexpr uint64_t rowsPerSlice = 4096;

class SdmaQueue final : public Queue {
public:
  SdmaQueue(GpuPort &port, const Ring &ring, Statistics &statistics)
      : port_(port), ring_(ring), statistics_(statistics) {}

  void ring(uint64_t value) override { written_ = value; }

  Progress step() override {
    if (read_ >= written_)
      return Progress::Idle;
    const auto header = fetch<Header>();
    switch (header.opcode) {
    case OpNop:
      return retire((1 + header.nopWords) * sizeof(uint32_t));
    case OpCopy:
      if (header.kind == CopyLinear)
        return run(fetch<LinearCopy>());
      if (header.kind == CopyRectangle)
        return run(fetch<RectangleCopy>());
      break;
    case OpFill:
      return run(fetch<Fill>());
    case OpFence:
      return run(fetch<Fence>());
    case OpTrap:
      port_.interrupt(fetch<Trap>().context);
      return retire(sizeof(Trap));
    case OpPoll:
      return isMet(fetch<Poll>()) ? retire(sizeof(Poll)) : Progress::Idle;
    case OpAtomic:
      return run(fetch<Atomic>());
    case OpTimestamp:
      if (header.kind != timestampGetGlobal)
        break;
      port_.store(fetch<Timestamp>().address, gpuClock());
      return retire(sizeof(Timestamp));
    case OpCacheControl:
      if (header.kind != cacheControlByUser ||
          port_.arch() != isa::Arch::Gfx1030)
        break;
      return retire(sizeof(CacheControl));
    default:
      break;
    }
    unknown("packet " + std::to_string(header.opcode) + "." +
            std::to_string(header.kind));
  }

private:
  [[noreturn]] void unknown(const std::string &name) const {
    stop("unknown SDMA " + name + " at " +
         hex(ring_.base + read_ % ring_.size));
  }

  template <typename Packet> Packet fetch() {
    Packet packet{};
    const auto bytes = std::as_writable_bytes(std::span(&packet, 1));
    const uint64_t offset = read_ % ring_.size;
    const size_t beforeWrap = std::min(bytes.size(), ring_.size - offset);
    port_.read(ring_.base + offset, bytes.first(beforeWrap));
    port_.read(ring_.base, bytes.subspan(beforeWrap));
    return packet;
  }

  Progress retire(uint64_t packetSize) {
    done_ = 0;
    read_ += packetSize;
    port_.store(ring_.readPointer, read_);
    return Progress::Worked;
  }

  /// Retires a transfer of `total` units once all are done.
  Progress retireAt(uint64_t total, uint64_t packetSize) {
    return done_ == total ? retire(packetSize) : Progress::Worked;
  }

  Progress run(const LinearCopy &packet) {
    const uint64_t total = uint64_t{packet.count} + 1;
    const uint64_t size = std::min(total - done_, bytesPerSlice);
    port_.copy(packet.to + done_, packet.from + done_, size);
    statistics_.sdmaBytes += size;
    done_ += size;
    return retireAt(total, sizeof packet);
  }

  Progress run(const RectangleCopy &packet) {
    const uint64_t width = (uint64_t{packet.width} + 1)
                           << packet.log2ElementSize;
    const uint64_t height = uint64_t{packet.height} + 1;
    const uint64_t rows = height * (packet.depth + 1);
    const auto startOfRow = [&](const Surface &surface) {
      const uint64_t element =
          surface.x + (surface.y + done_ % height) * (surface.pitch + 1) +
          (surface.z + done_ / height) * (surface.slicePitch + 1);
      return surface.base + (element << packet.log2ElementSize);
    };
    const uint64_t end = std::min(
        rows, done_ + std::min(bytesPerSlice / width + 1, rowsPerSlice));
    statistics_.sdmaBytes += (end - done_) * width;
    for (; done_ < end; ++done_)
      port_.copy(startOfRow(packet.to), startOfRow(packet.from), width);
    return retireAt(rows, sizeof packet);
  }

  Progress run(const Fill &packet) {
    const uint64_t element = 1U << packet.log2ElementSize;
    if (element != sizeof packet.pattern)
      unknown("fill of " + std::to_string(element) + "-byte elements");
    const uint64_t total = (packet.count / element + 1) * element;
    std::array<uint32_t, pageSize / sizeof(uint32_t)> page{};
    page.fill(uint32_t{packet.pattern});
    const uint64_t end = std::min(total, done_ + bytesPerSlice);
    statistics_.sdmaBytes += end - done_;
    while (done_ < end) {
      const uint64_t size = std::min(end - done_, pageSize);
      port_.write(packet.to + done_,
                  std::as_bytes(std::span(page)).first(size));
      done_ += size;
    }
    return retireAt(total, sizeof packet);
  }

  Progress run(const Fence &packet) {
    port_.store<uint32_t>(packet.address, packet.value);
    return retire(sizeof packet);
  }

  Progress run(const Atomic &packet) {
    if (packet.operation != atomicAdd64)
      unknown("atomic operation " + std::to_string(packet.operation));
    port_.add<uint64_t>(packet.address, packet.operand);
    return retire(sizeof packet);
  }

  bool isMet(const Poll &packet) {
    // The runtime polls a register only to flush a cache that we do not have.
    if (!packet.ofMemory)
      return true;
    const uint32_t value = port_.load<uint32_t>(packet.address) & packet.mask;
    switch (packet.comparison) {
    case Always:
      return true;
    case Less:
      return value < packet.value;
    case LessOrEqual:
      return value <= packet.value;
    case Equal:
      return value == packet.value;
    case NotEqual:
      return value != packet.value;
    case GreaterOrEqual:
      return value >= packet.value;
    case Greater:
      return value > packet.value;
    default:
      unknown("comparison " + std::to_string(packet.comparison));
    }
  }

  GpuPort &port_;
  const Ring ring_;
  Statistics &statistics_;
  /// Byte counts that never wrap.
  uint64_t read_ = 0;
  uint64_t written_ = 0;
  /// The bytes or rows of the current packet that are done.
  uint64_t done_ = 0;
};

} // namespace

std::unique_ptr<Queue> makeSdmaQueue(GpuPort &port, const Ring &ring,
                                     Statistics &statistics) {
  return std::make_unique<SdmaQueue>(port, ring, statistics);
}

} // namespace sim
