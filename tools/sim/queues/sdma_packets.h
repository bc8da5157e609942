// The packets of the copy engines, as far as the runtimes send them.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef AMDGPU_SIM_QUEUES_SDMA_PACKETS_H
#define AMDGPU_SIM_QUEUES_SDMA_PACKETS_H

#include <cstdint>

namespace sim::sdma {

enum Opcode : uint8_t {
  OpNop = 0,
  OpCopy = 1,
  OpFence = 5,
  OpTrap = 6,
  OpPoll = 8,
  OpAtomic = 10,
  OpFill = 11,
  OpTimestamp = 13,
  OpCacheControl = 17,
};
enum CopyKind : uint8_t { CopyLinear = 0, CopyRectangle = 4 };
enum Comparison : uint8_t {
  Always,
  Less,
  LessOrEqual,
  Equal,
  NotEqual,
  GreaterOrEqual,
  Greater,
};
inline constexpr unsigned atomicAdd64 = 47;
inline constexpr unsigned timestampGetGlobal = 2;
inline constexpr unsigned cacheControlByUser = 1;

// Packets consist of 32-bit words, addresses included. Every count, pitch and
// extent is one less than it means.
#pragma pack(push, 4)

struct Header {
  uint32_t opcode : 8, kind : 8, nopWords : 14, : 2;
};

struct LinearCopy {
  Header header;
  uint32_t count : 30, : 2;
  uint32_t swaps;
  uint64_t from;
  uint64_t to;
};

/// Measured in elements.
struct Surface {
  uint64_t base;
  uint32_t x : 14, : 2, y : 14, : 2;
  uint32_t z : 11, : 2, pitch : 19;
  uint32_t slicePitch : 28, : 4;
};

struct RectangleCopy {
  uint32_t : 29, log2ElementSize : 3;
  Surface from;
  Surface to;
  uint32_t width : 14, : 2, height : 14, : 2;
  uint32_t depth : 11, : 21;
};

struct Fill {
  uint32_t : 30, log2ElementSize : 2;
  uint64_t to;
  uint32_t pattern;
  uint32_t count : 30, : 2;
};

struct Fence {
  Header header;
  uint64_t address;
  uint32_t value;
};

struct Trap {
  Header header;
  uint32_t context;
};

struct Poll {
  uint32_t : 28, comparison : 3, ofMemory : 1;
  uint64_t address;
  uint32_t value;
  uint32_t mask;
  uint32_t retries;
};

struct Atomic {
  uint32_t : 25, operation : 7;
  uint64_t address;
  uint64_t operand;
  uint64_t comparand;
  uint32_t interval;
};

struct Timestamp {
  Header header;
  uint64_t address;
};

/// Writes back or invalidates the caches of a gfx1030.
struct CacheControl {
  Header header;
  uint64_t startAndActions;
  uint64_t end;
};

#pragma pack(pop)

static_assert(sizeof(LinearCopy) == 7 * sizeof(uint32_t));
static_assert(sizeof(RectangleCopy) == 13 * sizeof(uint32_t));

} // namespace sim::sdma

#endif
