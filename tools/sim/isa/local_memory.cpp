// Loads and stores in LDS and scratch.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "local_memory.h"

#include "dispatch.h"

namespace sim::isa {
namespace {

// The units that hardware allocates in.
constexpr uint64_t ldsGranule = 512;
constexpr uint64_t scratchGranuleOfWave = 1024;

uint64_t roundedUp(uint64_t size, uint64_t granule) {
  return (size + granule - 1) / granule * granule;
}

BitField byteAt(uint32_t offset) {
  return {static_cast<uint8_t>(offset % dwordBytes * CHAR_BIT), CHAR_BIT};
}

/// `dword` gives the dword of the memory around an offset.
template <typename Dword>
void gather(uint32_t offset, unsigned size, uint32_t *data, Dword dword) {
  if ((offset | size) % dwordBytes == 0) {
    for (unsigned at = 0; at < size; at += dwordBytes)
      *data++ = dword(offset + at);
    return;
  }
  for (unsigned at = 0; at < size; ++at) {
    uint32_t &to = data[at / dwordBytes];
    to = byteAt(at).replaced(at % dwordBytes == 0 ? 0 : to,
                             byteAt(offset + at).of(dword(offset + at)));
  }
}

template <typename Dword>
void scatter(uint32_t offset, unsigned size, const uint32_t *data,
             Dword dword) {
  if ((offset | size) % dwordBytes == 0) {
    for (unsigned at = 0; at < size; at += dwordBytes)
      dword(offset + at) = *data++;
    return;
  }
  for (unsigned at = 0; at < size; ++at) {
    uint32_t &to = dword(offset + at);
    to = byteAt(offset + at).replaced(to, byteAt(at).of(data[at / dwordBytes]));
  }
}

} // namespace

/// Hardware does not clear it. This is a NaN as a float, a double or a half,
/// and far from zero as an integer.
constexpr uint32_t dirtyDword = 0xfffafffa;

Lds::Lds(uint32_t size)
    : dwords_(roundedUp(size, ldsGranule) / dwordBytes, dirtyDword) {}

void Lds::load(uint32_t offset, unsigned size, uint32_t *data) {
  gather(offset, size, data, [&](uint32_t at) {
    return holds(at, 1) ? dwords_[at / dwordBytes] : 0;
  });
}

void Lds::store(uint32_t offset, unsigned size, const uint32_t *data) {
  uint32_t discarded = 0;
  scatter(offset, size, data, [&](uint32_t at) -> uint32_t & {
    return holds(at, 1) ? dwords_[at / dwordBytes] : discarded;
  });
}

Scratch::Scratch(uint32_t bytesPerLane, unsigned lanes, uint64_t aperture)
    : bytesPerLane_(roundedUp(bytesPerLane, scratchGranuleOfWave / lanes)),
      aperture_(aperture) {}

void Scratch::grow(uint32_t offset, bool write) {
  if (offset >= bytesPerLane_)
    throw MemoryFault(aperture_ + offset, write ? Access::Write : Access::Read);
  rows_.resize(offset / dwordBytes + 1);
}

void Scratch::load(unsigned lane, uint32_t offset, unsigned size,
                   uint32_t *data) {
  gather(offset, size, data, [&](uint32_t at) { return row(at, false)[lane]; });
}

void Scratch::store(unsigned lane, uint32_t offset, unsigned size,
                    const uint32_t *data) {
  scatter(offset, size, data,
          [&](uint32_t at) -> uint32_t & { return row(at, true)[lane]; });
}

} // namespace sim::isa
