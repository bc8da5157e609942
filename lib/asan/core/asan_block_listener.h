//===-- asan_block_listener.h -----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// How the layers above follow what happens to blocks in the layers below.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_BLOCK_LISTENER_H
#define ASAN_BLOCK_LISTENER_H

#include "asan/asan_internal.h"
#include "sanitizer_common/sanitizer_device_block.h"
#include "sanitizer_common/sanitizer_stacktrace.h"

namespace __asan {

// Start-up sets every member. They are called with no lock held.
struct BlockListener {
  // HSA's free has claimed the block, and its memory is still usable.
  void (*on_free)(const DeviceBlock &block);
  // A block with the flag kWatched is about to go back to the runtime. Returns
  // false if it must not.
  bool (*on_release)(const DeviceBlock &block);
  // May amend the record of a new mapping. Returns false if it gets none.
  bool (*on_map)(DeviceBlock *mapping);
  void (*before_unmap)(uptr beg, uptr size, const StackTrace &stack);
  void (*before_reservation_free)(uptr beg);
};

inline BlockListener block_listener;

}  // namespace __asan

#endif  // ASAN_BLOCK_LISTENER_H
