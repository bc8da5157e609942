//===-- asan_written_layout.h -----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The map of written bytes, for --checks=uninit. The host and kernels both
// write it, and it lies in fine-grained host memory.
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
// A bit for each byte of the word.
constexpr unsigned char kWordIsWritten = 0x0f;
// The other bytes were filled with `fill_byte`. If they hold anything else,
// they have been written in a way that we cannot see, as by the CPU.
constexpr unsigned char kWordIsFilled = 0x10;

// The most bytes that an Unwritten can tell of.
constexpr unsigned kLongestPeek = 32;

// A bit for each of some bytes, which is set if nothing has written it.
using Unwritten = MailboxU64;
constexpr Unwritten kUnwrittenAreFilled = 1ULL << 63;

struct WrittenLeaf {
  static constexpr unsigned kPageBits = 12, kAddressBits = 30;
  static constexpr unsigned kPageSize = 1 << kPageBits;
  static constexpr unsigned kPages = 1 << (kAddressBits - kPageBits);
  static unsigned IndexOf(MailboxU64 addr) {
    return addr >> kPageBits & (kPages - 1);
  }

  // The states of a block's pages follow each other.
  unsigned char *states[kPages];
};

struct WrittenMap {
  static constexpr unsigned kLeaves = 1 << (47 - WrittenLeaf::kAddressBits);
  // Higher bits are ignored. That takes flat addresses of shared and per-thread
  // memory to low ones, which are in no block.
  static unsigned IndexOf(MailboxU64 addr) {
    return addr >> WrittenLeaf::kAddressBits & (kLeaves - 1);
  }

  enum Unseen : MailboxU32 { kNone, kSome, kBeingMarked };

  WrittenLeaf *leaves[kLeaves];
  // All pages that are not tracked share these. They always say "written".
  unsigned char untracked[2 * WrittenLeaf::kPageSize / kWordSize];
  // A kernel has run code whose writes it could not note. Nothing is reported
  // until the host has marked all bytes as written.
  MailboxU32 unseen_writes;
  MailboxU32 fill_byte;
};

// Each code object with this mode has the address of the map under this name,
// which changes with any change to this file.
#define ASAN_WRITTEN_MAP __asan_written_map_v1
#define ASAN_WRITTEN_MAP_NAME "__asan_written_map_v1"

}  // namespace __asan

#endif  // ASAN_WRITTEN_LAYOUT_H
