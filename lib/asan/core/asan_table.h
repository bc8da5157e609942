//===-- asan_table.h --------------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The container of the HIP layer's own records.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_TABLE_H
#define ASAN_TABLE_H

#include "asan/asan_device_rtl.h"
#include "sanitizer_common/sanitizer_address_map.h"

namespace __asan {

// Owns records by their member `key`, which is an address or one of HIP's
// handles. Usable when zero-initialized. All but IsEmpty() need
// device_tables_mutex.
template <class Record>
class HipTable {
 public:
  bool IsEmpty() const { return !atomic_load_relaxed(&size_); }

  Record *Floor(uptr key) const { return index_.Floor(key); }

  Record *Find(uptr key) const {
    Record *record = Floor(key);
    return record && record->key == key ? record : nullptr;
  }
  Record *Find(const void *key) const {
    return Find(reinterpret_cast<uptr>(key));
  }

  // A new record is zero but for its key.
  Record *FindOrAdd(uptr key) {
    if (Record *record = Find(key))
      return record;
    Record *record = records_.Allocate();
    record->key = key;
    index_.Insert(key, record);
    atomic_fetch_add(&size_, 1, memory_order_relaxed);
    return record;
  }
  Record *FindOrAdd(const void *key) {
    return FindOrAdd(reinterpret_cast<uptr>(key));
  }

  // `record` may be null.
  void Erase(Record *record) {
    if (!record)
      return;
    index_.Erase(record->key);
    records_.Free(record);
    atomic_fetch_sub(&size_, 1, memory_order_relaxed);
  }

  // Goes from the highest key down. `visit` may erase the record that it gets.
  template <class Visitor>
  void ForEach(Visitor visit) {
    for (Record *record = Floor(~uptr{0}); record;) {
      const uptr key = record->key;
      visit(record);
      record = key ? Floor(key - 1) : nullptr;
    }
  }

 private:
  atomic_uintptr_t size_;
  RecordPool<Record> records_;
  AddressMap<Record> index_;
};

}  // namespace __asan

#endif  // ASAN_TABLE_H
