//===-- asan_gpu_heap.cpp -------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The entry points for device-side malloc and free in kernels that have clang's
// own checks.
//
//===----------------------------------------------------------------------===//

#include "asan_gpu_heap.h"

using namespace __asan;

extern "C" uptr __ockl_dm_alloc(uptr size);
extern "C" void __ockl_dm_dealloc(uptr addr);

GPU_INTERFACE uptr __asan_malloc_impl(uptr size, uptr pc) {
  const uptr block_size = HeapBlockSize(size);
  return block_size ? SetUpHeapBlock(__ockl_dm_alloc(block_size), size, pc) : 0;
}

GPU_INTERFACE void __asan_free_impl(uptr addr, uptr pc) {
  if (const uptr block = FreeHeapBlock(addr, pc))
    __ockl_dm_dealloc(block);
}
