//===-- sanitizer_record_pool.h ---------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Storage for fixed-size records of a sanitizer's own registry.
//
//===----------------------------------------------------------------------===//

#ifndef SANITIZER_RECORD_POOL_H
#define SANITIZER_RECORD_POOL_H

#include "sanitizer_common/sanitizer_atomic.h"
#include "sanitizer_common/sanitizer_common.h"
#include "sanitizer_common/sanitizer_errno_codes.h"
#include "sanitizer_common/sanitizer_libc.h"

namespace __sanitizer {

// Hands out zeroed Ts from one lazily reserved range. The leak scan does not
// read it, and it is never unmapped, so a stale pointer to a record stays
// readable. Usable when zero-initialized. Only Owns() is thread-safe.
template <class T, uptr kMaxRecords = uptr{1} << 26>
class RecordPool {
 public:
  T *Allocate() {
    if (FreeRecord *reused = free_list_) {
      free_list_ = reused->next;
      internal_memset(reused, 0, sizeof(T));
      return reinterpret_cast<T *>(reused);
    }
    const uptr offset = atomic_load_relaxed(&carved_size_);
    CHECK_LT(offset, kRangeSize);
    if (UNLIKELY(offset + sizeof(T) > open_size_))
      Grow();
    atomic_store(&carved_size_, offset + sizeof(T), memory_order_release);
    return reinterpret_cast<T *>(atomic_load_relaxed(&base_) + offset);
  }

  void Free(T *record) {
    auto *freed = reinterpret_cast<FreeRecord *>(record);
    freed->next = free_list_;
    free_list_ = freed;
  }

  // Whether `p`, which may be any number, is the address of a record.
  bool Owns(const void *p) const {
    const uptr size = atomic_load(&carved_size_, memory_order_acquire);
    const uptr offset = reinterpret_cast<uptr>(p) - atomic_load_relaxed(&base_);
    return offset < size && offset % sizeof(T) == 0;
  }

  uptr MemoryUsage() const { return atomic_load_relaxed(&carved_size_); }

 private:
  // The free list's link lies in a record's last word. That leaves the other
  // fields intact, since a report on another thread may still read them.
  struct FreeRecord {
    char contents[sizeof(T) - sizeof(void *)];
    FreeRecord *next;
  };
  static_assert(sizeof(FreeRecord) == sizeof(T));
  static constexpr uptr kRangeSize = kMaxRecords * sizeof(T);

  // The unused part of the range stays inaccessible. It may lie where a large
  // device block was, and a stale pointer to that block should still fault.
  NOINLINE void Grow() {
    constexpr uptr kStep = 256 << 10;
    static_assert(sizeof(T) <= kStep);
    if (!open_size_)
      atomic_store_relaxed(&base_,
                           reinterpret_cast<uptr>(MmapNoAccess(kRangeSize)));
    const uptr base = atomic_load_relaxed(&base_);
    const uptr step = Min(kStep, kRangeSize - open_size_);
    if (internal_iserror(base) || !MprotectReadWrite(base + open_size_, step))
      ReportMmapFailureAndDie(step, "RecordPool", "allocate", errno_ENOMEM);
    open_size_ += step;
  }

  atomic_uintptr_t base_;
  uptr open_size_;
  atomic_uintptr_t carved_size_;
  FreeRecord *free_list_;
};

}  // namespace __sanitizer

#endif  // SANITIZER_RECORD_POOL_H
