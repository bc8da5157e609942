//===-- sanitizer_device_quarantine.h ---------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Where freed device blocks wait, and what is remembered of them afterwards.
//
//===----------------------------------------------------------------------===//

#ifndef SANITIZER_DEVICE_QUARANTINE_H
#define SANITIZER_DEVICE_QUARANTINE_H

#include "sanitizer_common/sanitizer_device_block.h"
#include "sanitizer_common/sanitizer_list.h"

namespace __sanitizer {

// A queue of freed blocks, counted in the bytes that they take from the
// runtime. Usable when zero-initialized. Not thread-safe.
class DeviceQuarantine {
 public:
  void Push(DeviceBlock *block) {
    queue_.push_back(block);
    bytes_ += block->RealSize();
  }

  DeviceBlock *Oldest() { return queue_.front(); }

  // Takes constant time for the oldest block.
  void Remove(DeviceBlock *block) {
    bytes_ -= block->RealSize();
    DeviceBlock *previous = queue_.front();
    if (previous == block) {
      queue_.pop_front();
      return;
    }
    while (previous->next != block) previous = previous->next;
    queue_.extract(previous, block);
  }

  uptr bytes() const { return bytes_; }

 private:
  IntrusiveList<DeviceBlock> queue_;
  uptr bytes_;
};

// Copies of the blocks that were given back last. Their addresses may be in
// other use by now, unseen, so a match alone proves nothing. Usable when
// zero-initialized. Not thread-safe.
class DeviceHistory {
 public:
  // Large blocks have a ring of their own. They are the ones that skip the
  // quarantine, and a stream of small ones must not push them out.
  static constexpr uptr kLargeBlockSize = 1 << 20;
  static constexpr uptr kRingSize = 512;

  void Add(const DeviceBlock &block) {
    Ring &ring = rings_[block.size >= kLargeBlockSize];
    ring.entries[ring.added++ % kRingSize] = {block.RealBeg(), block.RealSize(),
                                              ++clock_, block};
    lowest_ = end_ ? Min(lowest_, block.RealBeg()) : block.RealBeg();
    end_ = Max(end_, block.RealEnd());
  }

  // The newest block that held `addr`, redzones included.
  const DeviceBlock *Find(uptr addr) const {
    // Spares copies from the heap, the stack and globals the scan.
    if (addr < lowest_ || addr >= end_)
      return nullptr;
    const Entry *newest = nullptr;
    for (const Ring &ring : rings_) {
      for (uptr i = 0; i < Min(ring.added, kRingSize); i++) {
        const Entry &entry = ring.entries[i];
        if (addr - entry.real_beg < entry.real_size &&
            (!newest || entry.time > newest->time))
          newest = &entry;
      }
    }
    return newest ? &newest->block : nullptr;
  }

 private:
  struct Entry {
    uptr real_beg;
    uptr real_size;
    u64 time;
    DeviceBlock block;
  };
  struct Ring {
    uptr added;
    Entry entries[kRingSize];
  };

  u64 clock_;
  uptr lowest_;
  uptr end_;
  Ring rings_[2];
};

}  // namespace __sanitizer

#endif  // SANITIZER_DEVICE_QUARANTINE_H
