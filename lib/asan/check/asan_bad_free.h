//===-- asan_bad_free.h -----------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reports wrong frees of device memory, and wrong calls about the program's
// pools.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_BAD_FREE_H
#define ASAN_BAD_FREE_H

#include "asan/asan_internal.h"
#include "asan/core/asan_pieces.h"
#include "sanitizer_common/sanitizer_device_block.h"

namespace __asan {

// Reports a double free, a free of an interior pointer, or a free of a block
// from an earlier lifetime of the HSA runtime.
void ReportInvalidDeviceFree(const DeviceBlock &block, uptr addr,
                             const BufferedStackTrace *stack);

// Reports that `function` is the wrong one to free the host or device block at
// `addr`.
void ReportWrongFree(const char *function, uptr addr,
                     const BufferedStackTrace *stack);

void ReportPoolMisuse(const PoolVerdict &verdict,
                      const BufferedStackTrace *stack);

}  // namespace __asan

#endif  // ASAN_BAD_FREE_H
