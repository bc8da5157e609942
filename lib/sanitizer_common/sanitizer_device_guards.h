//===-- sanitizer_device_guards.h -------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reserves the addresses of the guard pages around a device block.
//
//===----------------------------------------------------------------------===//
#ifndef SANITIZER_DEVICE_GUARDS_H
#define SANITIZER_DEVICE_GUARDS_H

#include "sanitizer_common/sanitizer_device_block.h"

namespace __sanitizer {

// Maps the range as inaccessible. Returns false if part of it is in use.
bool ReserveAddresses(uptr beg, uptr size);

// Reserves the guards that `block` asks for. A guard whose addresses are
// already in use is removed from the block, and its redzone shrinks by a page.
// Returns false in that case.
bool ReserveGuardPages(DeviceBlock *block);
void ReleaseGuardPages(const DeviceBlock &block);

}  // namespace __sanitizer

#endif  // SANITIZER_DEVICE_GUARDS_H
