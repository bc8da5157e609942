//===-- asan_reservations.cpp ---------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Tracks the address reservations and memory handles that the program has got
// from HSA's virtual memory calls.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_reservations.h"

#include "sanitizer_common/sanitizer_hsa_types.h"

namespace __asan {

void BlockTable::Put(const DeviceBlock &block) {
  const TableLock lock(&records_);
  records_.FindOrAdd(block.beg)->block = block;
}

bool BlockTable::Find(uptr addr, DeviceBlock *block) {
  if (LIKELY(records_.IsEmpty()))
    return false;
  const TableLock lock(&records_);
  const Record *record = records_.Floor(addr);
  if (!record || !record->block.Contains(addr))
    return false;
  *block = record->block;
  return true;
}

bool BlockTable::Take(uptr beg, DeviceBlock *block) {
  const TableLock lock(&records_);
  Record *record = records_.Find(beg);
  if (!record)
    return false;
  *block = record->block;
  records_.Erase(record);
  return true;
}

void BlockTable::Clear() {
  const TableLock lock(&records_);
  records_.Clear();
}

static BlockTable reservations;
static BlockTable memory_handles;

BlockTable &Reservations() { return reservations; }

BlockTable &MemoryHandles() { return memory_handles; }

bool FindReservation(uptr addr, DeviceBlock *reservation) {
  return reservations.Find(addr, reservation) &&
         !(reservation->source.flags & kHsaReservationIsPlainMemory);
}

void ForgetReservation(uptr beg) {
  DeviceBlock reservation;
  reservations.Take(beg, &reservation);
}

void ForgetReservations() {
  reservations.Clear();
  memory_handles.Clear();
}

}  // namespace __asan
