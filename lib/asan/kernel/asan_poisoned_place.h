//===-- asan_poisoned_place.h -----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Finds out what lies at an address that the shadow marks as bad.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_POISONED_PLACE_H
#define ASAN_POISONED_PLACE_H

#include "asan/report/asan_finding.h"

namespace __asan {

void FindPlaceOfPoison(uptr addr, Place *place);

}  // namespace __asan

#endif  // ASAN_POISONED_PLACE_H
