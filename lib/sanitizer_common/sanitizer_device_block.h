//===-- sanitizer_device_block.h --------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The host-side record of one block of a device runtime's memory.
//
//===----------------------------------------------------------------------===//

#ifndef SANITIZER_DEVICE_BLOCK_H
#define SANITIZER_DEVICE_BLOCK_H

#include "sanitizer_common/sanitizer_common.h"

namespace __sanitizer {

// The ordinal of the device that holds a block, or one of these.
using DeviceId = u8;
constexpr DeviceId kHostDevice = 254;  // Host memory that devices can reach.
constexpr DeviceId kUnknownDevice = 255;
constexpr uptr kDeviceIdCount = 256;

// What the runtime is asked to allocate from.
struct DeviceSource {
  u64 pool;
  u32 flags;
  u8 entry_point;  // The back end's name for the call that allocates.
  DeviceId device;
  // If set, the runtime must not pack the block together with other small ones.
  bool is_unpacked;

  bool operator==(const DeviceSource &other) const {
    return pool == other.pool && flags == other.flags &&
           entry_point == other.entry_point && is_unpacked == other.is_unpacked;
  }
};

// The runtime's allocation is laid out as below. We ask the runtime for the sum
// of the three parts, which it rounds up to whole pages.
//   | left_redzone | size | right_redzone |
//                  ^ beg
// The outermost page of a redzone may instead be a guard: addresses that we
// have reserved next to the allocation. It takes no memory, and an access
// faults.
struct DeviceBlock {
  // A block moves down this list and may skip states. Only a free that fails
  // and a new use of its memory take it back to kLive.
  enum State : u8 {
    kLive,
    // The program has called a free of a library above the runtime, such as
    // HIP. The free has yet to take effect, so queued work may use the block.
    kFreeCalled,
    kCached,       // That library keeps the freed block for a later request.
    kBeingFreed,   // Claimed by the runtime's free, which still runs callbacks.
    kQuarantined,  // Freed by the program, but not given back to the runtime.
    kReleased,     // Freed and gone. Only copies of records have this state.

    kOrphaned,  // Was allocated when its runtime went away.
    kReserved,  // Has its addresses, but has never had memory.
  };

  enum Flag : u8 {
    kAdopted = 1 << 0,   // A mapping that the runtime made without us.
    kExported = 1 << 1,  // Another process may see it, even after its free.
    // The runtime keeps state for the block that a new block would lack, such
    // as grants of access or deallocation callbacks.
    kAltered = 1 << 2,
    kUserPoisoned = 1 << 3,
    // The tool must inspect the memory before it is given back. In ASan, the
    // block has canaries.
    kWatched = 1 << 4,
    // Giving the block back invalidates the IPC handles of its neighbours.
    kStamped = 1 << 5,
    // The program has called madvise or mprotect on its pages.
    kPagesAltered = 1 << 6,
    kUnreadable = 1 << 7,  // The program has made some pages unreadable.
  };

  enum Guard : u8 { kLeftGuard = 1 << 0, kRightGuard = 1 << 1 };

  // This comes first, so that the address of the record is also that of the
  // tool's chunk header. All tool_* fields are for the tool to define.
  u64 tool_header[3];
  uptr beg;
  uptr size;
  DeviceSource source;
  u32 left_redzone;
  u32 right_redzone;
  u32 slack;  // The part of right_redzone that the runtime's caller asked for.
  u32 tool_stream;
  State state;
  u8 flags;
  u8 guards;
  u8 tool_kind;
  u8 tool_origin;
  u8 tool_device;
  u8 tool_answer;
  bool tool_is_internal : 1;
  bool is_indexed : 1;  // False once the record is free.
  bool is_in_bin : 1;   // It is in one of the quarantine's bins.
  DeviceBlock *next;    // The link of the quarantine's lists.

  // Makes a request exactly what the program has asked for.
  void DropRedzones() {
    left_redzone = right_redzone = guards = 0;
    source.is_unpacked = false;
  }

  uptr End() const { return beg + size; }
  uptr Padding() const { return uptr{left_redzone} + right_redzone; }
  uptr RealBeg() const { return beg - left_redzone; }
  uptr RealSize() const {
    return RoundUpTo(size + Padding(), GetPageSizeCached());
  }
  uptr RealEnd() const { return RealBeg() + RealSize(); }
  uptr GuardSize(Guard guard) const {
    return guards & guard ? GetPageSizeCached() : 0;
  }
  // These leave out the guards, and so describe the runtime's allocation.
  uptr MemoryBeg() const { return RealBeg() + GuardSize(kLeftGuard); }
  uptr MemoryEnd() const { return RealEnd() - GuardSize(kRightGuard); }
  uptr MemorySize() const { return MemoryEnd() - MemoryBeg(); }
  uptr MemoryPadding() const {
    return Padding() - GuardSize(kLeftGuard) - GuardSize(kRightGuard);
  }
  uptr MemoryOffset() const { return beg - MemoryBeg(); }
  bool Contains(uptr addr) const { return addr - beg < size; }
  bool RealContains(uptr addr) const { return addr - RealBeg() < RealSize(); }
  // Whether the runtime's own free has yet to be called.
  bool IsAllocated() const { return state <= kCached; }
  // Whether the runtime's caller, such as HIP, may still use the memory.
  bool IsUsable() const { return state <= kBeingFreed; }
  // Whether a use of it is now a use after free.
  bool IsFreed() const { return state >= kCached && state <= kReleased; }
  bool FreeWasCalled() const { return state == kFreeCalled || IsFreed(); }
  bool IsAdopted() const { return flags & kAdopted; }
  bool IsHostMemory() const { return source.device == kHostDevice; }
};

}  // namespace __sanitizer

#endif  // SANITIZER_DEVICE_BLOCK_H
