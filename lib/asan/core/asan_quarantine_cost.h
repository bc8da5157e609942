//===-- asan_quarantine_cost.h ----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Counts how much more memory each device would have if its quarantine were
// empty. The runtime's answers about free memory are corrected by that.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_QUARANTINE_COST_H
#define ASAN_QUARANTINE_COST_H

#include "sanitizer_common/sanitizer_device_block.h"

namespace __asan {

using __sanitizer::DeviceBlock;

// Call these under the allocator's lock, with 1 when the block enters the state
// and with -1 when it leaves it.
void CountLiveBlock(const DeviceBlock &block, sptr change);
void CountQuarantinedBlock(const DeviceBlock &block, sptr change);

// This needs no lock.
uptr BytesHeldByQuarantine(DeviceId device);

}  // namespace __asan

#endif  // ASAN_QUARANTINE_COST_H
