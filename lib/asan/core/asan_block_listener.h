//===-- asan_block_listener.h -----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Callbacks through which the higher layers learn that a block is mapped, freed
// or released, without the lower layers having to include them.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_BLOCK_LISTENER_H
#define ASAN_BLOCK_LISTENER_H

#include "asan/asan_internal.h"
#include "sanitizer_common/sanitizer_device_block.h"
#include "sanitizer_common/sanitizer_stacktrace.h"

namespace __asan {

// Start-up sets every member. The callbacks are called with no lock held.
struct BlockListener {
  // HSA's free has claimed the block, and its memory is still usable.
  void (*on_free)(const DeviceBlock &block);
  // A block that has canaries (kWatched) is about to go back to the runtime.
  // Returns false if its memory must not be given back.
  bool (*on_release)(const DeviceBlock &block);
  // May change the record of a new mapping. Returns false if the mapping is not
  // to be added to the registry.
  bool (*on_map)(DeviceBlock *mapping);
  void (*before_unmap)(uptr beg, uptr size, const StackTrace &stack);
  void (*before_reservation_free)(uptr beg);
};

inline BlockListener block_listener;

}  // namespace __asan

#endif  // ASAN_BLOCK_LISTENER_H
