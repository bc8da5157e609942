//===-- asan_hsa_redzones.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Chooses the redzones of a block that is allocated through HSA.
//
//===----------------------------------------------------------------------===//
#ifndef ASAN_HSA_REDZONES_H
#define ASAN_HSA_REDZONES_H

#include "sanitizer_common/sanitizer_device_block.h"

namespace __asan {

// `request` must have its size and source set. `is_applications` is false for
// ROCm's own buffers.
void ChooseRedzones(__sanitizer::DeviceBlock *request, bool is_applications);

}  // namespace __asan

#endif  // ASAN_HSA_REDZONES_H
