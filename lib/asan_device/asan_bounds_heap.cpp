//===-- asan_bounds_heap.cpp ----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The entry points for device-side malloc and free in kernels with bounds
// checks. asan_bounds_malloc.h calls them.
//
//===----------------------------------------------------------------------===//

#define ASAN_GPU_BOUNDS
#include "asan_gpu_heap.h"

using namespace __asan;

GPU_INTERFACE uptr __asan_bounds_block_size(uptr size) {
  return HeapBlockSize(size);
}

GPU_INTERFACE uptr __asan_bounds_malloc(uptr block, uptr size, uptr pc) {
  return SetUpHeapBlock(block, size, pc);
}

GPU_INTERFACE uptr __asan_bounds_free(uptr addr, uptr pc) {
  return FreeHeapBlock(addr, pc);
}
