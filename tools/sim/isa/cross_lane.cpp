// Instructions that move values between lanes, other than by DPP.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "vector_alu.h"

namespace sim::isa {
namespace {

unsigned namedLane(const Wave &wave, const Instruction &inst) {
  return wave.scalar32(inst.source(1)) % wave.size();
}

void readLane(Wave &wave, const Instruction &inst) {
  wave.sgpr[inst.operands[0].index] =
      wave.vector(inst.source(0))[namedLane(wave, inst)];
}

void readFirstLane(Wave &wave, const Instruction &inst) {
  const unsigned lane = std::countr_zero(wave.exec()) % maxLanes;
  wave.sgpr[inst.operands[0].index] = Source<U32>(wave, inst, 0)[lane];
}

void writeLane(Wave &wave, const Instruction &inst) {
  wave.vector(inst.operands[0])[namedLane(wave, inst)] =
      wave.scalar32(inst.source(0));
}

void swapRegisters(Wave &wave, const Instruction &inst) {
  Lanes<U32> &a = wave.vector(inst.operands[0]);
  Lanes<U32> &b = wave.vector(inst.operands[1]);
  forEachLane(wave.exec(), [&](unsigned lane) { std::swap(a[lane], b[lane]); });
}

U32 countBelowInLow(U32 mask, U32 base, LaneId lane) {
  return base + std::popcount(mask & lowBits(lane.value));
}

U32 countBelowInHigh(U32 mask, U32 base, LaneId lane) {
  return base + std::popcount(mask & highDword(lowBits(lane.value)));
}

/// Each lane takes `data` from lane from(lane), or zero if that is inactive.
template <typename From>
void pull(Wave &wave, const Instruction &inst, const Lanes<U32> &data,
          From from) {
  const LaneMask exec = wave.exec();
  Lanes<U32> values{};
  forEachLane(exec, [&](unsigned lane) {
    if (const unsigned other = from(lane); hasBit(exec, other))
      values[lane] = data[other];
  });
  copyLanes(exec, values, wave.vector(inst.operands[0]));
}

/// On gfx1030, each half of a wave of 64 permutes by itself.
unsigned addressedLane(Wave &wave, const Instruction &inst, unsigned lane) {
  const unsigned reach = wave.kernel.target.isRadeon() ? halfLanes : maxLanes;
  const U32 address = wave.vector(inst.source(0))[lane] + inst.offset;
  return lane - lane % reach + address / dwordBytes % reach;
}

void permuteBackward(Wave &wave, const Instruction &inst) {
  pull(wave, inst, wave.vector(inst.source(1)),
       [&](unsigned lane) { return addressedLane(wave, inst, lane); });
}

void permuteForward(Wave &wave, const Instruction &inst) {
  const Lanes<U32> &data = wave.vector(inst.source(1));
  Lanes<U32> values{};
  forEachLane(wave.exec(), [&](unsigned lane) {
    values[addressedLane(wave, inst, lane)] = data[lane];
  });
  copyLanes(wave.exec(), values, wave.vector(inst.operands[0]));
}

unsigned swizzledLane(unsigned pattern, unsigned lane) {
  constexpr BitField byQuads{15, 1};
  constexpr BitField quadMode{8, 7};
  constexpr BitField andMask{0, 5};
  constexpr BitField orMask{5, 5};
  constexpr BitField xorMask{10, 5};
  constexpr unsigned quad = 4;
  if (byQuads.of(pattern) == 0)
    return andMask.replaced(
        lane, ((lane & andMask.of(pattern)) | orMask.of(pattern)) ^
                  xorMask.of(pattern));
  if (quadMode.of(pattern) != 0)
    throw Unsupported("the rotate and FFT modes are not implemented");
  return lane - lane % quad + (pattern >> (2 * (lane % quad))) % quad;
}

void swizzle(Wave &wave, const Instruction &inst) {
  pull(wave, inst, wave.vector(inst.source(0)),
       [&](unsigned lane) { return swizzledLane(inst.immediate, lane); });
}

/// Each lane reads from its own row of 16, or from the other row of its pair.
/// Two scalars hold a selector for each place in a row.
template <bool OtherRow> void permuteRows(Wave &wave, const Instruction &inst) {
  constexpr unsigned rowSize = 16;
  constexpr unsigned selectorBits = 4;
  const U64 selectors =
      joinDwords(wave.scalar32(inst.source(1)), wave.scalar32(inst.source(2)));
  // Here op_sel holds what DPP calls fi and bound_ctrl.
  const LaneMask readable = hasBit(inst.opSel, 0) ? allLanes : wave.exec();
  const bool zeroFill = hasBit(inst.opSel, 1);
  const Lanes<U32> data = wave.vector(inst.source(0));
  Lanes<U32> &to = wave.vector(inst.operands[0]);
  forEachLane(wave.exec(), [&](unsigned lane) {
    const unsigned place = lane % rowSize;
    const unsigned from =
        ((lane - place) ^ (OtherRow ? rowSize : 0)) +
        extractField(selectors, place * selectorBits, selectorBits);
    if (hasBit(readable, from))
      to[lane] = data[from];
    else if (zeroFill)
      to[lane] = 0;
  });
}

} // namespace

void addCrossLane(OpcodeTable &table) {
  table.add({
      {"v_readlane_b32", {readLane}},
      {"v_readfirstlane_b32", {readFirstLane}},
      {"v_writelane_b32", {writeLane}},
      {"v_swap_b32", {swapRegisters}},
      {"v_permlane16_b32", {permuteRows<false>, modifier::opSel}},
      {"v_permlanex16_b32", {permuteRows<true>, modifier::opSel}},
      {"v_mbcnt_lo_u32_b32", valu<countBelowInLow>()},
      {"v_mbcnt_hi_u32_b32", valu<countBelowInHigh>()},
      {"ds_bpermute_b32", {permuteBackward, modifier::offset}},
      {"ds_permute_b32", {permuteForward, modifier::offset}},
      {"ds_swizzle_b32", {swizzle, modifier::offset}},
  });
}

} // namespace sim::isa
