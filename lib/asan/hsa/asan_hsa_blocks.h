//===-- asan_hsa_blocks.h ---------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The policy for allocations and frees through HSA: it chooses redzones,
// records stacks, and turns wrong frees into reports.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HSA_BLOCKS_H
#define ASAN_HSA_BLOCKS_H

#include "asan/asan_internal.h"
#include "sanitizer_common/sanitizer_hsa_calls.h"

namespace __asan {

// `function` and `real_free` say which HSA function the program called.
HsaStatus AllocateDeviceBlock(HsaFunction function, HsaHandle pool, uptr size,
                              u32 pool_flags, void **result,
                              const StackTrace &stack, uptr caller_pc);
HsaStatus FreeDeviceBlock(RealHsaFunction<void(void *)> real_free, void *ptr,
                          BufferedStackTrace *stack);

}  // namespace __asan

#endif  // ASAN_HSA_BLOCKS_H
