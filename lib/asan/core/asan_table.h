//===-- asan_table.h --------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The lock and the container for the tables that are kept beside the device
// allocator's registry, such as those of reservations and of launches.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_TABLE_H
#define ASAN_TABLE_H

#include "asan/asan_internal.h"
#include "sanitizer_common/sanitizer_address_map.h"
#include "sanitizer_common/sanitizer_mutex.h"

namespace __asan {

// The lock of one table. Its holder may lock another table and take the
// allocator's locks, but must not call ROCm or the program, or print a report.
// Usable when zero-initialized.
class SANITIZER_MUTEX TableMutex {
 public:
  void Lock() SANITIZER_ACQUIRE();
  void Unlock() SANITIZER_RELEASE();

 private:
  StaticSpinMutex mutex_;
};

using TableLock = GenericScopedLock<TableMutex>;

// Waits until no other thread has a table locked, and keeps other threads out,
// so that a forked child finds every table in a consistent state.
void CloseTablesForFork();
void OpenTablesAfterFork(bool fork_child);

// A table of records, indexed by their member `key`, which is an address or a
// handle. The table is its own lock. Usable when zero-initialized.
template <class Record>
class SANITIZER_MUTEX RecordTable : public TableMutex {
 public:
  // This needs no lock.
  bool IsEmpty() const { return !atomic_load_relaxed(&size_); }

  Record *Floor(uptr key) const SANITIZER_REQUIRES(this) {
    return index_.Floor(key);
  }

  Record *Find(uptr key) const SANITIZER_REQUIRES(this) {
    Record *record = Floor(key);
    return record && record->key == key ? record : nullptr;
  }
  Record *Find(const void *key) const SANITIZER_REQUIRES(this) {
    return Find(reinterpret_cast<uptr>(key));
  }

  // A new record is zero but for its key.
  Record *FindOrAdd(uptr key) SANITIZER_REQUIRES(this) {
    if (Record *record = Find(key))
      return record;
    Record *record = records_.Allocate();
    record->key = key;
    index_.Insert(key, record);
    atomic_fetch_add(&size_, 1, memory_order_relaxed);
    return record;
  }
  Record *FindOrAdd(const void *key) SANITIZER_REQUIRES(this) {
    return FindOrAdd(reinterpret_cast<uptr>(key));
  }

  // `record` may be null.
  void Erase(Record *record) SANITIZER_REQUIRES(this) {
    if (!record)
      return;
    index_.Erase(record->key);
    records_.Free(record);
    atomic_fetch_sub(&size_, 1, memory_order_relaxed);
  }

  // `visit` must not add or erase records.
  template <class Visitor>
  void ForEach(Visitor visit) const SANITIZER_REQUIRES(this) {
    index_.ForEach(visit);
  }

  template <class Predicate>
  void EraseIf(Predicate goes) SANITIZER_REQUIRES(this) {
    for (Record *record = Floor(~uptr{0}); record;) {
      const uptr key = record->key;
      if (goes(record))
        Erase(record);
      record = key ? Floor(key - 1) : nullptr;
    }
  }

  void Clear() SANITIZER_REQUIRES(this) {
    EraseIf([](const Record *) { return true; });
  }

 private:
  atomic_uintptr_t size_;
  RecordPool<Record> records_;
  AddressMap<Record> index_;
};

}  // namespace __asan

#endif  // ASAN_TABLE_H
