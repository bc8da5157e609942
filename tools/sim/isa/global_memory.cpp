// Loads and stores through the machine's translations.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "global_memory.h"

namespace sim::isa {
namespace {

/// Whether the access is whole, aligned Ts within one translation.
template <typename T>
bool movesAs(uint64_t address, unsigned size, std::span<std::byte> host) {
  return (address | size) % sizeof(T) == 0 && size <= host.size();
}

} // namespace

void GlobalMemory::bringToFront(Ranges &ranges, uint64_t address,
                                Access access) {
  unsigned place = 0;
  while (place + 1 < rangesKept && !ranges[place].holds(address))
    ++place;
  if (!ranges[place].holds(address))
    ranges[place] = {address, machine_.translate(address, access)};
  for (; place > 0; --place)
    std::swap(ranges[place], ranges[place - 1]);
}

void GlobalMemory::load(uint64_t address, unsigned size, uint32_t *data) {
  const std::span<std::byte> host = translate(address, Access::Read);
  if (movesAs<uint64_t>(address, size, host)) {
    for (unsigned at = 0; at < size; at += sizeof(uint64_t)) {
      const auto pair = hostLoad<uint64_t>(&host[at]);
      *data++ = pair;
      *data++ = highDword(pair);
    }
  } else if (movesAs<uint32_t>(address, size, host)) {
    for (unsigned at = 0; at < size; at += dwordBytes)
      *data++ = hostLoad<uint32_t>(&host[at]);
  } else if (size == sizeof(uint16_t) &&
             movesAs<uint16_t>(address, size, host)) {
    *data = hostLoad<uint16_t>(host.data());
  } else {
    for (unsigned at = 0; at < size; ++at) {
      const uint32_t byte =
          hostLoad<uint8_t>(translate(address + at, Access::Read).data());
      uint32_t &dword = data[at / dwordBytes];
      const unsigned shift = at % dwordBytes * CHAR_BIT;
      dword = shift == 0 ? byte : dword | byte << shift;
    }
  }
}

void GlobalMemory::store(uint64_t address, unsigned size,
                         const uint32_t *data) {
  const std::span<std::byte> host = translate(address, Access::Write);
  if (movesAs<uint64_t>(address, size, host)) {
    for (unsigned at = 0; at < size; at += sizeof(uint64_t), data += 2)
      hostStore(&host[at], joinDwords(data[0], data[1]));
  } else if (movesAs<uint32_t>(address, size, host)) {
    for (unsigned at = 0; at < size; at += dwordBytes)
      hostStore(&host[at], *data++);
  } else if (size == sizeof(uint16_t) &&
             movesAs<uint16_t>(address, size, host)) {
    hostStore<uint16_t>(host.data(), *data);
  } else {
    for (unsigned at = 0; at < size; ++at)
      hostStore<uint8_t>(translate(address + at, Access::Write).data(),
                         data[at / dwordBytes] >> (at % dwordBytes * CHAR_BIT));
  }
}

std::byte *GlobalMemory::atomicTarget(uint64_t address, unsigned size) {
  const std::span<std::byte> host = translate(address, Access::Write);
  if (address % size != 0 || host.size() < size)
    throw MemoryFault(address, Access::Write);
  return host.data();
}

uint32_t GlobalMemory::fetch(uint64_t address) {
  const std::span<std::byte> host = translate(address, Access::Execute);
  if (!movesAs<uint32_t>(address, dwordBytes, host))
    throw MemoryFault(address, Access::Execute);
  return hostLoad<uint32_t>(host.data());
}

bool GlobalMemory::isExecutable(uint64_t address) {
  try {
    fetch(address);
    return true;
  } catch (const MemoryFault &) {
    return false;
  }
}

} // namespace sim::isa
