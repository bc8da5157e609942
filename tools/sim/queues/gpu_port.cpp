// One GPU's access to memory and to the host's interrupts.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "queues/gpu_port.h"

#include <algorithm>
#include <cstring>

namespace sim {

using isa::Access;

std::span<std::byte> GpuPort::translate(uint64_t address, Access access) {
  const uint64_t page = pageStart(address);
  const uint64_t offset = address - page;
  Translation &recent = recent_[static_cast<size_t>(access)]
                               [page / pageSize % translationsPerKind];
  if (recent.slice != slice_ || recent.page != page) {
    // Mappings consist of whole pages, so the span can be widened.
    const std::span<std::byte> rest = memory_.translate(gpu_, address, access);
    recent = {slice_, page, {rest.data() - offset, rest.size() + offset}};
  }
  return recent.bytes.subspan(offset);
}

void GpuPort::interrupt(uint32_t /*payload*/) { events_.interrupt(); }

void GpuPort::raise(kfd::Exception exception, uint64_t saveArea) {
  const auto header = read<kfd::SaveAreaHeader>(saveArea);
  word<uint64_t>(header.exceptionsAddress, Access::Write)
      .fetch_or(kfd::maskOf(exception));
  // A runtime that polls its signals names no event.
  if (header.exceptionEvent)
    events_.set(header.exceptionEvent);
}

void GpuPort::read(uint64_t address, std::span<std::byte> to) {
  while (!to.empty()) {
    const std::span<std::byte> from = translate(address, Access::Read);
    const size_t size = std::min(from.size(), to.size());
    std::memcpy(to.data(), from.data(), size);
    to = to.subspan(size);
    address += size;
  }
}

void GpuPort::write(uint64_t address, std::span<const std::byte> from) {
  while (!from.empty()) {
    const std::span<std::byte> to = translate(address, Access::Write);
    const size_t size = std::min(from.size(), to.size());
    std::memmove(to.data(), from.data(), size);
    from = from.subspan(size);
    address += size;
  }
}

void GpuPort::copy(uint64_t to, uint64_t from, uint64_t size) {
  for (uint64_t done = 0; done < size;) {
    const std::span<std::byte> source = translate(from + done, Access::Read);
    const size_t part = std::min(source.size(), size - done);
    write(to + done, source.first(part));
    done += part;
  }
}

} // namespace sim
