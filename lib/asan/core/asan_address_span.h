//===-- asan_address_span.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// A quick test for addresses that were never among those of some set.
//
//===----------------------------------------------------------------------===//
#ifndef ASAN_ADDRESS_SPAN_H
#define ASAN_ADDRESS_SPAN_H

#include "asan/asan_internal.h"
#include "sanitizer_common/sanitizer_atomic.h"

namespace __asan {

// Reaches from the lowest address that was ever added to the highest. It keeps
// the numbers of pages, since the leak check would take an address for a
// pointer to its block. Add() needs a lock, and MayOverlap() needs none.
class AddressSpan {
 public:
  void Add(uptr beg, uptr end) {
    if (beg / kPage < atomic_load_relaxed(&first_page_))
      atomic_store_relaxed(&first_page_, beg / kPage);
    if (end / kPage > atomic_load_relaxed(&last_page_))
      atomic_store_relaxed(&last_page_, end / kPage);
  }

  bool MayOverlap(uptr beg, uptr end) const {
    return end / kPage >= atomic_load_relaxed(&first_page_) &&
           beg / kPage <= atomic_load_relaxed(&last_page_);
  }

 private:
  static constexpr uptr kPage = 4096;

  atomic_uintptr_t first_page_ = {~uptr{0}}, last_page_ = {0};
};

}  // namespace __asan

#endif  // ASAN_ADDRESS_SPAN_H
