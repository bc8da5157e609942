//===-- asan_reservations.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The address ranges and the memory handles that the program has got from HSA's
// virtual memory calls. The allocator does not hold them, since it holds the
// mappings inside the ranges.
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

// Leaves out the reservations that are usable without a mapping.
bool FindReservation(uptr addr, DeviceBlock *reservation);

// Drops its record, without a trace in the history.
void ForgetReservation(uptr beg);

// At the end of a lifetime; forgets memory handles too.
void ForgetReservations();

}  // namespace __asan

#endif  // ASAN_RESERVATIONS_H
