//===-- asan_registrations.h ------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The parts of the host's heap that hipHostRegister has pinned. Freeing one
// leaves HIP with a mapping of addresses that will get a new use.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_REGISTRATIONS_H
#define ASAN_REGISTRATIONS_H

#include "asan/core/asan_device_chunk.h"

namespace __asan {

struct Registration {
  uptr key;  // Where the range begins.
  uptr size;
  uptr block;  // The heap block that it was made for.
  int hip_device;
  ThreadAndStack origin;
};

// Memory that is not on the heap is left out.
void AddRegistration(uptr beg, uptr size, int hip_device,
                     ThreadAndStack origin);

// Removes the registration that contains `addr`. Returns false if there is
// none.
bool TakeRegistration(uptr addr, Registration *taken);
void RestoreRegistration(const Registration &taken);

void ForgetRegistrationsOfDevice(int hip_device);
void ForgetRegistrations();

}  // namespace __asan

#endif  // ASAN_REGISTRATIONS_H
