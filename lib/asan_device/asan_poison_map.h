//===-- asan_poison_map.h ---------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The poison map: the shadow of blocks for GPUs without XNACK, which cannot
// reach the host's shadow. The host and kernels both write it, and both compile
// this file.
//
// A page's entry in its BoundsLeaf is either the value that all its shadow
// bytes share, or the number of a chunk that holds them. So only partly
// poisoned pages take room. Pages that are in no block cannot be poisoned.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_POISON_MAP_H
#define ASAN_POISON_MAP_H

#include "asan_bounds_layout.h"

namespace __asan {

struct PoisonMap {
  static constexpr unsigned kGranule = 8;
  static constexpr unsigned kChunkSize = BoundsLeaf::kPageSize / kGranule;
  static constexpr unsigned kChunks = 1 << 14;
  // Entries below this are shadow values. The others name chunks.
  static constexpr MailboxU32 kFirstChunk = 256;

  static MailboxU32 *EntryOf(const BoundsTable &table, MailboxU64 addr) {
    return &table.LeafOf(addr)->poison[BoundsLeaf::IndexOf(addr)];
  }

  unsigned char Get(const BoundsTable &table, MailboxU64 addr) const {
    const MailboxU32 entry =
        __atomic_load_n(EntryOf(table, addr), __ATOMIC_ACQUIRE);
    return entry < kFirstChunk
               ? entry
               : __atomic_load_n(
                     &chunks[entry - kFirstChunk][addr / kGranule % kChunkSize],
                     __ATOMIC_RELAXED);
  }

  // The range must lie within one page of a block, and consist of whole
  // granules. If no chunk is free, less is poisoned than was asked for, and
  // never more.
  void Fill(const BoundsTable &table, MailboxU64 beg, MailboxU64 size,
            unsigned char value) {
    MailboxU32 *slot = EntryOf(table, beg);
    MailboxU32 entry = __atomic_load_n(slot, __ATOMIC_ACQUIRE);
    while (entry < kFirstChunk) {
      if (entry == value)
        return;
      MailboxU32 wanted = value;
      if (size != BoundsLeaf::kPageSize)
        wanted = TakeChunk(beg, entry);
      if (!__atomic_compare_exchange_n(slot, &entry, wanted, false,
                                       __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
        GiveBack(wanted);
      else if ((entry = wanted) < kFirstChunk)
        return;
    }
    FillChunk(entry, beg / kGranule % kChunkSize, size / kGranule, value);
  }

  // The host calls this once no kernel may use the page any more.
  void Clear(const BoundsTable &table, MailboxU64 page) {
    GiveBack(__atomic_exchange_n(EntryOf(table, page), 0, __ATOMIC_RELAXED));
  }

  MailboxU32 has_overflowed;
  MailboxU32 is_taken[kChunks];
  unsigned char chunks[kChunks][kChunkSize];

 private:
  void FillChunk(MailboxU32 entry, unsigned first, unsigned count,
                 unsigned char value) {
    for (unsigned i = first; i < first + count; i++)
      __atomic_store_n(&chunks[entry - kFirstChunk][i], value,
                       __ATOMIC_RELAXED);
  }

  // Returns the entry of a chunk that is filled with `value`, or else 0.
  MailboxU32 TakeChunk(MailboxU64 addr, unsigned char value) {
    constexpr unsigned kProbes = 64, kStride = 257;
    for (unsigned probe = 0; probe < kProbes; probe++) {
      const unsigned index =
          (addr / BoundsLeaf::kPageSize + MailboxU64{probe} * kStride) %
          kChunks;
      if (__atomic_exchange_n(&is_taken[index], 1, __ATOMIC_ACQUIRE))
        continue;
      FillChunk(kFirstChunk + index, 0, kChunkSize, value);
      return kFirstChunk + index;
    }
    __atomic_store_n(&has_overflowed, 1, __ATOMIC_RELAXED);
    return 0;
  }

  void GiveBack(MailboxU32 entry) {
    if (entry >= kFirstChunk)
      __atomic_store_n(&is_taken[entry - kFirstChunk], 0, __ATOMIC_RELEASE);
  }
};

}  // namespace __asan

#endif  // ASAN_POISON_MAP_H
