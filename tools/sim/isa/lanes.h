// The lanes of a wave, and masks over them.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef AMDGPU_SIM_ISA_LANES_H
#define AMDGPU_SIM_ISA_LANES_H

#include <array>
#include <bit>
#include <climits>
#include <cstdint>

namespace sim::isa {

/// A wave has 32 lanes or 64. One of 32 uses the lower half of every array.
constexpr unsigned maxLanes = 64;
constexpr unsigned halfLanes = maxLanes / 2;
constexpr unsigned dwordBytes = 4;

template <typename T> constexpr unsigned bitsOf = sizeof(T) * CHAR_BIT;

template <typename T> using Lanes = std::array<T, maxLanes>;
using LaneMask = uint64_t;
constexpr LaneMask allLanes = ~LaneMask{0};

constexpr uint64_t lowBits(unsigned count) {
  return count >= bitsOf<uint64_t> ? ~uint64_t{0} : (uint64_t{1} << count) - 1;
}

constexpr bool hasBit(uint64_t mask, unsigned bit) {
  return ((mask >> bit) & 1) != 0;
}

constexpr uint32_t highDword(uint64_t value) {
  return value >> bitsOf<uint32_t>;
}

constexpr uint64_t joinDwords(uint32_t low, uint32_t high) {
  return uint64_t{high} << bitsOf<uint32_t> | low;
}

/// A run of bits in a register or a descriptor.
struct BitField {
  uint8_t shift;
  uint8_t width;

  constexpr uint64_t mask() const { return lowBits(width) << shift; }
  constexpr uint64_t of(uint64_t word) const {
    return (word >> shift) & lowBits(width);
  }
  constexpr int64_t signedOf(uint64_t word) const {
    if (width == 0)
      return 0;
    const unsigned unused = bitsOf<uint64_t> - width;
    return static_cast<int64_t>(of(word) << unused) >> unused;
  }
  constexpr uint64_t replaced(uint64_t word, uint64_t value) const {
    return (word & ~mask()) | ((value << shift) & mask());
  }
  bool operator==(const BitField &) const = default;
};

constexpr BitField wholeDword{0, 32};
constexpr BitField lowWord{0, 16};
constexpr BitField highWord{16, 16};

/// A full wave gets a loop of its own, which the compiler can vectorize.
template <typename Body> void forEachLane(LaneMask lanes, Body body) {
  if (lanes == allLanes || lanes == lowBits(halfLanes)) {
    const unsigned count = lanes == allLanes ? maxLanes : halfLanes;
    for (unsigned lane = 0; lane < count; ++lane)
      body(lane);
    return;
  }
  for (; lanes != 0; lanes &= lanes - 1)
    body(static_cast<unsigned>(std::countr_zero(lanes)));
}

/// Gathers bytes that are 0 or 1. Loops vectorize when they fill these, and not
/// when they shift bits into a mask.
inline LaneMask toMask(const Lanes<uint8_t> &flags) {
  // Multiplying by this sends the low bit of byte i to bit i of the top byte.
  constexpr uint64_t gather = 0x0102040810204080;
  constexpr unsigned topByte = bitsOf<uint64_t> - CHAR_BIT;
  LaneMask mask = 0;
  unsigned lane = 0;
  for (const uint64_t eight :
       std::bit_cast<std::array<uint64_t, maxLanes / CHAR_BIT>>(flags)) {
    mask |= (eight * gather >> topByte) << lane;
    lane += CHAR_BIT;
  }
  return mask;
}

/// The reverse of toMask.
inline Lanes<uint8_t> toFlags(LaneMask mask) {
  constexpr uint64_t everyByte = 0x0101010101010101;
  constexpr uint64_t diagonal = 0x8040201008040201;
  constexpr uint64_t carryToTop = everyByte * INT8_MAX;
  std::array<uint64_t, maxLanes / CHAR_BIT> flags{};
  for (uint64_t &eight : flags) {
    const uint64_t ownBits = (mask & UINT8_MAX) * everyByte & diagonal;
    eight = (ownBits + carryToTop) >> (CHAR_BIT - 1) & everyByte;
    mask >>= CHAR_BIT;
  }
  return std::bit_cast<Lanes<uint8_t>>(flags);
}

} // namespace sim::isa

#endif
