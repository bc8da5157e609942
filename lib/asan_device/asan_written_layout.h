//===-- asan_written_layout.h -----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The layout of the map of written bytes, for --checks=uninit. The host and
// kernels both write the map, which lies in fine-grained host memory.
//
// Each word of four bytes has one byte of state. So a store of whole words
// needs no atomic operation, which PCIe would make slow. The shadow of shared
// memory has the same form.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_WRITTEN_LAYOUT_H
#define ASAN_WRITTEN_LAYOUT_H

#include "asan_mailbox.h"

namespace __asan {

constexpr unsigned kWordSize = 4;
// A state has one bit for each byte of the word, set if the byte is written.
constexpr unsigned char kWordIsWritten = 0x0f;
// The word's unwritten bytes were filled with `fill_byte`. If they hold
// anything else, they have been written in a way that we cannot see, as by the
// CPU.
constexpr unsigned char kWordIsFilled = 0x10;

// The most bytes that one Unwritten mask can describe.
constexpr unsigned kLongestPeek = 32;

// A mask with one bit for each byte of a range, set if the byte is unwritten.
using Unwritten = MailboxU64;
constexpr Unwritten kUnwrittenAreFilled = 1ULL << 63;

struct WrittenLeaf {
  static constexpr unsigned kPageBits = 12, kAddressBits = 30;
  static constexpr unsigned kPageSize = 1 << kPageBits;
  static constexpr unsigned kPages = 1 << (kAddressBits - kPageBits);
  static unsigned IndexOf(MailboxU64 addr) {
    return addr >> kPageBits & (kPages - 1);
  }

  // Points to each page's states. The states of one block are contiguous.
  unsigned char *states[kPages];
};

struct WrittenMap {
  static constexpr unsigned kLeaves = 1 << (47 - WrittenLeaf::kAddressBits);
  // Higher address bits are ignored. That maps flat addresses of shared and
  // per-thread memory to low addresses, which are in no block.
  static unsigned IndexOf(MailboxU64 addr) {
    return addr >> WrittenLeaf::kAddressBits & (kLeaves - 1);
  }

  enum Unseen : MailboxU32 { kNone, kSome, kBeingMarked };

  WrittenLeaf *leaves[kLeaves];
  // All pages that are not tracked share these states, which always say
  // "written".
  unsigned char untracked[2 * WrittenLeaf::kPageSize / kWordSize];
  // Not kNone if a kernel has run code whose writes could not be tracked.
  // Nothing is then reported until the host has marked all bytes as written.
  MailboxU32 unseen_writes;
  MailboxU32 fill_byte;
};

// Each code object with uninit checks has the map's address in a variable of
// this name. The version in the name must change whenever a layout in this file
// does.
#define ASAN_WRITTEN_MAP __asan_written_map_v1
#define ASAN_WRITTEN_MAP_NAME "__asan_written_map_v1"

}  // namespace __asan

#endif  // ASAN_WRITTEN_LAYOUT_H
