// The kernel descriptor and initial registers, as LLVM's AMDGPU guide has them.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "kernel.h"

namespace sim::isa {
namespace {

/// Dwords of the descriptor. The older amd_kernel_code_t, which heads ROCr's
/// own shaders, has these in the same places.
namespace descriptor {
constexpr unsigned entryOffset = 4;
constexpr unsigned rsrc3 = 11;
constexpr unsigned rsrc1 = 12;
constexpr unsigned rsrc2 = 13;
constexpr unsigned properties = 14;
constexpr unsigned dwords = 16;
} // namespace descriptor

namespace rsrc1 {
constexpr BitField vgprGranules{0, 6};
constexpr BitField floatMode{12, 8};
constexpr BitField dx10Clamp{21, 1};
constexpr BitField ieee{23, 1};
} // namespace rsrc1

namespace rsrc2 {
constexpr BitField scratchOffset{0, 1};
constexpr BitField userSgprCount{1, 5};
constexpr BitField groupIds{7, 3};
constexpr BitField groupInfo{10, 1};
constexpr BitField extraIdDimensions{11, 2};
} // namespace rsrc2

namespace rsrc3 {
constexpr BitField agprOffsetGranules{0, 6};
} // namespace rsrc3

constexpr BitField asksForWave32{10, 1};
constexpr BitField preloadedArguments{16, 7};

/// Bits of the descriptor's properties, in the order of their registers.
enum UserSgprs : uint8_t {
  ScratchBuffer,
  PacketPointer,
  QueuePointer,
  KernargPointer,
  DispatchId,
  FlatScratch,
  ScratchSize,
};

constexpr unsigned agprOffsetGranule = 4;
constexpr uint64_t maxGroupSize = 1024;
constexpr uint32_t maxLdsBytes = 64 * 1024;
constexpr uint32_t maxScratchBytesOfWave = 8 * 1024 * 1024;

void require(bool condition, const std::string &problem) {
  if (!condition)
    throw std::invalid_argument(problem);
}

unsigned vgprGranule(Target target) {
  constexpr unsigned usual = 8;
  return target.isRadeon() && target.waveSize == maxLanes ? usual / 2 : usual;
}

} // namespace

Kernel::Kernel(Machine &machine, CodeCache &cache, const Launch &launch)
    : machine(machine), memory(machine), launch(launch),
      gridSize{launch.packet.grid_size_x, launch.packet.grid_size_y,
               launch.packet.grid_size_z},
      groupSize{launch.packet.workgroup_size_x, launch.packet.workgroup_size_y,
                launch.packet.workgroup_size_z} {
  checkPacket();
  std::array<uint32_t, descriptor::dwords> words{};
  memory.load(launch.packet.kernel_object, sizeof(words), words.data());
  const uint32_t first = words[descriptor::rsrc1];
  rsrc2_ = words[descriptor::rsrc2];
  require(preloadedArguments.of(words[descriptor::properties]) == 0,
          "preloading of kernel arguments is not implemented");

  target = {machine.arch(), maxLanes};
  if (target.isRadeon() && asksForWave32.of(words[descriptor::properties]) != 0)
    target.waveSize = halfLanes;
  checkScratch();
  code = &cache.of(target);
  entry = launch.packet.kernel_object +
          joinDwords(words[descriptor::entryOffset],
                     words[descriptor::entryOffset + 1]);
  vectorRegisters = (rsrc1::vgprGranules.of(first) + 1) * vgprGranule(target);
  firstAgpr =
      target.isRadeon()
          ? vectorRegisters
          : (rsrc3::agprOffsetGranules.of(words[descriptor::rsrc3]) + 1) *
                agprOffsetGranule;
  idDimensions = rsrc2::extraIdDimensions.of(rsrc2_) + 1;
  // The MODE register has these three side by side.
  floatMode = rsrc1::floatMode.of(first) |
              rsrc1::dx10Clamp.of(first) << rsrc1::floatMode.width |
              rsrc1::ieee.of(first) << (rsrc1::floatMode.width + 1);
  addUserSgprs(words[descriptor::properties]);
}

void Kernel::checkPacket() const {
  const uint64_t items = uint64_t{groupSize[0]} * groupSize[1] * groupSize[2];
  require(items >= 1 && items <= maxGroupSize,
          "a workgroup of " + std::to_string(items) + " work-items, not 1 to " +
              std::to_string(maxGroupSize));
  require(launch.packet.group_segment_size <= maxLdsBytes,
          std::to_string(launch.packet.group_segment_size) +
              " bytes of LDS, more than " + std::to_string(maxLdsBytes));
}

void Kernel::checkScratch() const {
  const uint32_t maxScratchBytes = maxScratchBytesOfWave / target.waveSize;
  require(launch.packet.private_segment_size <= maxScratchBytes,
          std::to_string(launch.packet.private_segment_size) +
              " bytes of scratch for a work-item, more than " +
              std::to_string(maxScratchBytes));
}

void Kernel::addUserSgprs(uint32_t properties) {
  const auto addPair = [&](UserSgprs which, uint64_t value) {
    if (hasBit(properties, which))
      userSgprs_.insert(userSgprs_.end(),
                        {static_cast<uint32_t>(value), highDword(value)});
  };
  // Each wave has a Scratch of its own, so every base and offset is zero.
  addPair(ScratchBuffer, buffer::swizzle.mask());
  addPair(ScratchBuffer, buffer::records.mask() | buffer::addLaneId.mask());
  addPair(PacketPointer, launch.packetAddress);
  addPair(QueuePointer, launch.queueAddress);
  addPair(KernargPointer,
          reinterpret_cast<uint64_t>(launch.packet.kernarg_address));
  addPair(DispatchId, launch.dispatchId);
  addPair(FlatScratch, 0);
  if (hasBit(properties, ScratchSize))
    userSgprs_.push_back(launch.packet.private_segment_size);
  userSgprs_.resize(rsrc2::userSgprCount.of(rsrc2_));
}

std::vector<uint32_t> Kernel::initialSgprs(const Dim3 &group, unsigned wave,
                                           unsigned waveCount) const {
  constexpr BitField isFirstWave{31, 1};
  std::vector<uint32_t> sgprs = userSgprs_;
  for (unsigned axis = 0; axis < group.size(); ++axis)
    if (hasBit(rsrc2::groupIds.of(rsrc2_), axis))
      sgprs.push_back(group[axis]);
  if (rsrc2::groupInfo.of(rsrc2_) != 0)
    sgprs.push_back(isFirstWave.replaced(waveCount, wave == 0 ? 1 : 0));
  if (rsrc2::scratchOffset.of(rsrc2_) != 0)
    sgprs.push_back(0);
  return sgprs;
}

} // namespace sim::isa
