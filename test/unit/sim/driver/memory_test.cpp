// Permissions, stale handles, and SDMA packets that no public call sends.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "driver/memory.h"
#include "queues/queue.h"
#include "queues/sdma_packets.h"

#include <gmock/gmock.h>

#include <optional>

namespace sim {
namespace {

using isa::Access;
using Reason = PageFault::Reason;

constexpr uint64_t base = 0x1000'0000;
constexpr uint64_t size = 4 * pageSize;
constexpr uint32_t vram = KFD_IOC_ALLOC_MEM_FLAGS_VRAM;
constexpr uint32_t writable = KFD_IOC_ALLOC_MEM_FLAGS_WRITABLE;

struct SimMemory : testing::Test {
  Memory::Handle mapBuffer(uint32_t flags) {
    const Memory::Handle handle = memory.allocate(0, base, size, flags);
    memory.map(handle, 0, base, 0, size, flags);
    return handle;
  }

  std::optional<Reason> faultOf(uint64_t address, Access access) const {
    try {
      memory.translate(0, address, access);
      return std::nullopt;
    } catch (const PageFault &fault) {
      return fault.reason;
    }
  }

  /// Runs one packet from a ring in the first page.
  template <typename Packet> void runSdma(const Packet &packet) {
    mapBuffer(vram | writable);
    port.write(base, std::as_bytes(std::span(&packet, 1)));
    const uint64_t readPointer = base + pageSize;
    Statistics statistics;
    const auto queue =
        makeSdmaQueue(port, {base, pageSize, readPointer, 0}, statistics);
    queue->ring(sizeof packet);
    while (queue->step() == Progress::Worked) {
    }
    EXPECT_EQ(port.load<uint64_t>(readPointer), sizeof packet);
  }

  Settings settings;
  Memory memory{settings};
  Events events;
  GpuPort port{0, memory, events};
};

TEST_F(SimMemory, AMappingHasBoundsAndPermissions) {
  const Memory::Handle handle = mapBuffer(vram);
  EXPECT_EQ(faultOf(base + size - 1, Access::Read), std::nullopt);
  EXPECT_EQ(faultOf(base + size, Access::Read), Reason::NotPresent);
  EXPECT_EQ(faultOf(base - 1, Access::Read), Reason::NotPresent);
  EXPECT_EQ(faultOf(base, Access::Write), Reason::ReadOnly);
  EXPECT_EQ(faultOf(base, Access::Execute), Reason::NoExecute);
  memory.unmap(handle, 0, base);
  EXPECT_EQ(faultOf(base, Access::Read), Reason::NotPresent);
}

TEST_F(SimMemory, FreeingLeavesALaterMappingOfTheSameAddresses) {
  const Memory::Handle earlier = mapBuffer(vram);
  mapBuffer(vram | writable);
  memory.free(earlier);
  EXPECT_EQ(faultOf(base, Access::Write), std::nullopt);
  EXPECT_EQ(errorOf([&] { memory.free(earlier); }), EINVAL);
}

TEST_F(SimMemory, AnIpcHandleDiesWithItsBuffer) {
  const Memory::Handle handle = mapBuffer(vram);
  const kfd::ShareHandle share =
      memory.pool().exportHandle(memory.storage(handle), 0);
  StoragePool importer(0);
  EXPECT_EQ(importer.importHandle(share)->properties().size, size);
  memory.free(handle);
  EXPECT_EQ(errorOf([&] { importer.importHandle(share); }), EINVAL);
  EXPECT_NE(errorOf([&] { importer.importHandle({}); }), 0);
}

TEST_F(SimMemory, SdmaFillsWords) {
  constexpr uint32_t to = base + 2 * pageSize;
  constexpr uint32_t ofWords = 2U << 30;
  constexpr uint32_t pattern = 0xabcd'0123;
  // The count is in bytes, less one word.
  runSdma(
      std::array<uint32_t, 5>{sdma::OpFill | ofWords, to + 4, 0, pattern, 4});
  EXPECT_THAT((port.read<std::array<uint32_t, 4>>(to)),
              testing::ElementsAre(0, pattern, pattern, 0));
}

TEST_F(SimMemory, AnUnknownSdmaPacketStops) {
  EXPECT_DEATH(runSdma(sdma::Header{.opcode = 99, .kind = 1, .nopWords = 0}),
               "amdgpu-sim: unknown SDMA packet 99.1 at 0x10000000");
}

} // namespace
} // namespace sim
