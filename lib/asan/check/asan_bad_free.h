//===-- asan_bad_free.h -----------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Wrong frees of device memory.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_BAD_FREE_H
#define ASAN_BAD_FREE_H

#include "asan/asan_internal.h"
#include "asan/core/asan_pieces.h"
#include "sanitizer_common/sanitizer_device_block.h"

namespace __asan {

// A double free, a free of an interior pointer or of an earlier lifetime's
// block, whichever it is.
void ReportInvalidDeviceFree(const DeviceBlock &block, uptr addr,
                             const BufferedStackTrace *stack);

// `function` is not the one that frees the host or device block at `addr`.
void ReportWrongFree(const char *function, uptr addr,
                     const BufferedStackTrace *stack);

void ReportPoolMisuse(const PoolVerdict &verdict,
                      const BufferedStackTrace *stack);

}  // namespace __asan

#endif  // ASAN_BAD_FREE_H
