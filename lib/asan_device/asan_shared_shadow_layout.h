//===-- asan_shared_shadow_layout.h -----------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The layout of the pools from which running workgroups take the shadow of
// their shared memory. The host makes one pool for each GPU and each mode (race
// or uninit), and never reads it.
//
// A pool has rows of 64 units, and a mask of the taken units for each row. One
// row is enough for the largest workgroup. A directory, which is a hash table,
// leads from a workgroup to its units. The masks and the directory start as
// zeros.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_SHARED_SHADOW_LAYOUT_H
#define ASAN_SHARED_SHADOW_LAYOUT_H

#include "asan_mailbox.h"

namespace __asan {

struct SharedShadowEntry {
  MailboxU64 workgroup;  // Zero while the entry is free.
  MailboxU64 address;
};

// Each code object has one for each mode that it uses, which the host fills
// before any kernel runs. It stays zero if there was no memory for the pool.
struct SharedShadowPool {
  static constexpr unsigned kUnitsInRow = 64;
  // The most bytes that a workgroup needs for bookkeeping, in addition to the
  // shadow of each word of its shared memory.
  static constexpr unsigned kLargestHeader = 1024;

  MailboxU64 directory;
  MailboxU64 masks;
  MailboxU64 units;
  MailboxU32 entry_mask;  // The number of entries, less one.
  MailboxU32 row_count;
  MailboxU64 unit_size;
};

// The version in these names must change whenever a layout in this file does.
#define ASAN_RACE_POOL __asan_race_pool_v1
#define ASAN_UNINIT_POOL __asan_uninit_pool_v1

struct SharedShadowMode {
  const char *name;
  const char *pool_symbol;
  unsigned most_bytes_per_word;
};

constexpr SharedShadowMode kRaceShadow = {"race", "__asan_race_pool_v1", 96};
constexpr SharedShadowMode kUninitShadow = {"uninit", "__asan_uninit_pool_v1",
                                            1};
constexpr SharedShadowMode kSharedShadowModes[] = {kRaceShadow, kUninitShadow};
constexpr unsigned kSharedShadowModeCount =
    sizeof(kSharedShadowModes) / sizeof(SharedShadowMode);

}  // namespace __asan

#endif  // ASAN_SHARED_SHADOW_LAYOUT_H
