//===-- asan_place_text.h ---------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The part of a report's text that says what lies at the address. It keeps
// ASan's words and layout, for the sake of scripts that read them.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_PLACE_TEXT_H
#define ASAN_PLACE_TEXT_H

#include "asan/asan_allocator.h"
#include "asan/report/asan_finding.h"

namespace __asan {

// An address's position relative to an object, in ASan's words.
struct Distance {
  Distance(uptr beg, uptr size, uptr addr)
      : relation(addr < beg          ? "before"
                 : addr - beg < size ? "inside of"
                                     : "after"),
        bytes(addr < beg          ? beg - addr
              : addr - beg < size ? addr - beg
                                  : addr - beg - size) {}

  const char *relation;
  uptr bytes;
};

// The printers need the thread registry locked.
void PrintPlace(const Place &place, uptr addr, const char *kind);
void PrintDeviceBlockDescription(const DeviceBlock &block, uptr addr);
void PrintStream(const char *what, StreamId stream);

// For a free by the wrong function, returns the name of the function that
// allocated the memory.
const char *AllocatorOf(const Finding &finding);

// Whether a report shows a free or a shutdown for the block.
inline bool HasEnded(const DeviceBlock &block) {
  return block.IsFreed() || block.state == DeviceBlock::kOrphaned;
}

// Whether the header of a host block has been overwritten, in which case the
// block's stacks cannot be read.
bool HasDamagedHeader(const AsanChunkView &chunk);

}  // namespace __asan

#endif  // ASAN_PLACE_TEXT_H
