// The AQL packets that are AMD's own, and what all packets have in common.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef AMDGPU_SIM_QUEUES_AQL_PACKETS_H
#define AMDGPU_SIM_QUEUES_AQL_PACKETS_H

#include <hsa/hsa.h>

#include <array>
#include <cstdint>

namespace sim::aql {

enum VendorFormat : uint8_t { Pm4Commands = 1, BarrierValue = 2 };

// Reserved fields are sized to fill the packet.
struct AnyPacket {
  uint8_t type;
  uint8_t fences;
  uint8_t vendorFormat;
  std::array<uint8_t, 53> body;
  hsa_signal_t completion;
};

struct Pm4Packet {
  uint32_t header;
  uint32_t jumpHeader;
  uint64_t commands;
  uint32_t words : 20;
  std::array<uint32_t, 11> rest;
};

struct BarrierValuePacket {
  uint64_t header;
  hsa_signal_t signal;
  int64_t value;
  int64_t mask;
  uint32_t condition;
  std::array<uint32_t, 7> rest;
};

struct Pm4Header {
  uint32_t flags : 8;
  uint32_t opcode : 8;
  uint32_t wordsAfterSecond : 14;
  uint32_t type : 2;
};

enum Pm4Opcode : uint8_t { Pm4Nop = 0x10, Pm4AcquireMemory = 0x58 };

} // namespace sim::aql

#endif
