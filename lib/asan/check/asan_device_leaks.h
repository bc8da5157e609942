//===-- asan_device_leaks.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// How the leak check treats device blocks and the runtime's own memory.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_DEVICE_LEAKS_H
#define ASAN_DEVICE_LEAKS_H

#include "asan/asan_internal.h"

namespace __asan {

void InstallDeviceLeakPolicy();

}  // namespace __asan

#endif  // ASAN_DEVICE_LEAKS_H
