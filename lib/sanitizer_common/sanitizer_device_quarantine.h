//===-- sanitizer_device_quarantine.h ---------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The quarantine, in which freed device blocks wait before their memory is
// reused, and the history of the blocks that have been released.
//
//===----------------------------------------------------------------------===//

#ifndef SANITIZER_DEVICE_QUARANTINE_H
#define SANITIZER_DEVICE_QUARANTINE_H

#include "sanitizer_common/sanitizer_device_block.h"
#include "sanitizer_common/sanitizer_list.h"

namespace __sanitizer {

// A queue of freed blocks, counted in the bytes that they take from the
// runtime. The oldest small blocks can be sorted into bins by their size, where
// a new request finds them. Usable when zero-initialized. Not thread-safe.
class DeviceQuarantine {
 public:
  // New blocks may be taken from the oldest sixteenth of a full quarantine. So
  // a small block is safe from reuse until this many bytes have followed it.
  static uptr KeptBytes(uptr limit) { return limit - limit / 16; }

  void Push(DeviceBlock *block) {
    queue_.push_back(block);
    bytes_ += block->RealSize();
  }

  // The next block to release. Blocks in bins are older than all others. The
  // bins take turns, so that blocks of a size that nothing asks for are
  // released too.
  DeviceBlock *Oldest() {
    if (!binned_bytes_)
      return queue_.front();
    while (bins_[turn_].empty()) turn_ = (turn_ + 1) % kBinCount;
    return bins_[turn_].front();
  }

  // Takes constant time for a block from Oldest() or FindInBins(), and linear
  // time for others.
  void Remove(DeviceBlock *block) {
    bytes_ -= block->RealSize();
    if (block->is_in_bin) {
      binned_bytes_ -= block->RealSize();
      turn_ = (turn_ + 1) % kBinCount;
    }
    List &list = block->is_in_bin ? bins_[BinOf(*block)] : queue_;
    block->is_in_bin = false;
    DeviceBlock *previous = list.front();
    if (previous == block) {
      list.pop_front();
      return;
    }
    while (previous->next != block) previous = previous->next;
    list.extract(previous, block);
  }

  // Moves the oldest blocks into the bins, as long as `is_reusable` accepts
  // them and at least `kept_bytes` remain in the queue.
  template <class Predicate>
  void FillBins(uptr kept_bytes, Predicate is_reusable) {
    while (DeviceBlock *block = queue_.front()) {
      if (bytes_ - binned_bytes_ - block->RealSize() < kept_bytes ||
          BinOf(*block) >= kBinCount || !is_reusable(*block))
        return;
      queue_.pop_front();
      bins_[BinOf(*block)].push_back(block);
      block->is_in_bin = true;
      binned_bytes_ += block->RealSize();
    }
  }

  // The oldest block in the bins with about the size of `request`, or null.
  DeviceBlock *FindInBins(const DeviceBlock &request) {
    return BinOf(request) < kBinCount ? bins_[BinOf(request)].front() : nullptr;
  }

  uptr bytes() const { return bytes_; }

 private:
  using List = IntrusiveList<DeviceBlock>;
  static constexpr uptr kBinCount = 128;

  // Each number of pages has two bins: one for that exact size, and one for the
  // sizes up to the next page.
  static uptr BinOf(const DeviceBlock &block) {
    const uptr padded = block.size + block.Padding();
    return padded / GetPageSizeCached() * 2 +
           !IsAligned(padded, GetPageSizeCached());
  }

  List queue_;
  List bins_[kBinCount];
  uptr bytes_;
  uptr binned_bytes_;
  uptr turn_;
};

// Copies of the most recently released blocks. Their addresses may have a new
// use that we have not seen, so a match alone proves nothing. Usable when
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
    // Most addresses of the host's heap, stacks and globals skip the scan here.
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
