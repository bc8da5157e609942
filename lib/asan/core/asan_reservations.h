//===-- asan_reservations.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Tracks the address reservations and memory handles that the program has got
// from HSA's virtual memory calls. They cannot be in the allocator's registry,
// which holds the mappings inside the reservations and allows no overlap.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_RESERVATIONS_H
#define ASAN_RESERVATIONS_H

#include "asan/core/asan_table.h"
#include "sanitizer_common/sanitizer_device_block.h"

namespace __asan {

// Records of blocks by their first address. Thread-safe, and usable when
// zero-initialized.
class BlockTable {
 public:
  void Put(const DeviceBlock &block);
  // Copies the block that holds `addr`.
  bool Find(uptr addr, DeviceBlock *block);
  // Moves the block that starts at `beg` out of the table.
  bool Take(uptr beg, DeviceBlock *block);
  void Clear();

 private:
  struct Record {
    uptr key;
    DeviceBlock block;
  };

  RecordTable<Record> records_;
};

BlockTable &Reservations();
// Each handle is a block of one byte at the handle's value.
BlockTable &MemoryHandles();

// Copies the reservation that holds `addr`, unless it is of the kind that is
// usable without a mapping.
bool FindReservation(uptr addr, DeviceBlock *reservation);

// Drops the reservation's record without adding it to the history.
void ForgetReservation(uptr beg);

// Forgets all reservations and memory handles when a lifetime of the runtime
// ends.
void ForgetReservations();

}  // namespace __asan

#endif  // ASAN_RESERVATIONS_H
