//===-- asan_poisoned_place.cpp -------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Finds out what lies at an address that the shadow marks as bad.
//
//===----------------------------------------------------------------------===//

#include "asan/kernel/asan_poisoned_place.h"

#include "asan/asan_mapping.h"
#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_device_hooks.h"
#include "asan/core/asan_pieces.h"
#include "asan/kernel/asan_kernel_code_objects.h"
#include "asan/report/asan_place_text.h"
#include "asan_kernel_managed_variables.h"

namespace __asan {

void FindPlaceOfPoison(uptr addr, Place *place) {
  if (!addr || !AddrIsInMem(addr) || FindKernelGlobals(addr, place) ||
      FindManagedVariable(addr, place))
    return;
  place->kind = FindNearestPiece(addr, &place->block) ||
                        GetDeviceAllocator().Find(addr, &place->block)
                    ? Place::kDeviceBlock
                    : Place::kHostMemory;
}

bool DescribeAddressIfKernelGlobal(uptr addr) {
  Place place = {};
  if (!FindKernelGlobals(addr, &place))
    return false;
  PrintPlace(place, addr, "");
  return true;
}

}  // namespace __asan
