//===-- asan_gpu_memory_only.h ----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The option gpu_memory_only. It turns ASan's own poisoning off, so the shadow
// of GPU memory is written through these functions.
//
//===----------------------------------------------------------------------===//
#ifndef ASAN_GPU_MEMORY_ONLY_H
#define ASAN_GPU_MEMORY_ONLY_H

#include "asan/asan_internal.h"

namespace __asan {

bool CanPoisonGpuMemory();

// Like PoisonShadow(), but also works with gpu_memory_only.
void PoisonGpuShadow(uptr beg, uptr size, u8 value);
// Marks the first `good_bytes` of one granule as usable, and the rest as bad.
void PoisonPartOfGranule(uptr granule, uptr good_bytes, u8 value);

// Whether freeing a GPU block with the wrong family of functions is reported.
bool ReportsDeviceFreeMismatch();

}  // namespace __asan

#endif  // ASAN_GPU_MEMORY_ONLY_H
