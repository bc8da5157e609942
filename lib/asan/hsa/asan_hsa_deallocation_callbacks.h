//===-- asan_hsa_deallocation_callbacks.h -----------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Deallocation callbacks on our blocks. ROCr would run them when a block leaves
// the quarantine, on any thread or never, so we keep and run them ourselves.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HSA_DEALLOCATION_CALLBACKS_H
#define ASAN_HSA_DEALLOCATION_CALLBACKS_H

#include "sanitizer_common/sanitizer_device_block.h"

namespace __asan {

// Call it with no lock held, while the block's memory is still usable.
void RunDeallocationCallbacks(const DeviceBlock &block);

// A callback may free its own block again. ROCr merely refuses that free, so we
// do not report it.
bool IsRunningDeallocationCallbacksOf(uptr block_beg);

// As in ROCr, a shutdown drops the callbacks without running them.
void ForgetDeallocationCallbacks();

}  // namespace __asan

#endif  // ASAN_HSA_DEALLOCATION_CALLBACKS_H
