//===-- asan_reservations.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Address ranges that the program has reserved for virtual memory. They are
// not on the allocator's books, because the mappings inside them are.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_RESERVATIONS_H
#define ASAN_RESERVATIONS_H

#include "sanitizer_common/sanitizer_device_block.h"

namespace __asan {

// Leaves out the reservations that are usable without a mapping.
bool FindReservation(uptr addr, DeviceBlock *reservation);

// Drops its record, without a trace in the history.
void ForgetReservation(uptr beg);

// At the end of a lifetime; forgets memory handles too.
void ForgetReservations();

}  // namespace __asan

#endif  // ASAN_RESERVATIONS_H
