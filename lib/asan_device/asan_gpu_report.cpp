//===-- asan_gpu_report.cpp -----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reports an error that was found through the shadow, or a bad call of
// device-side free.
//
//===----------------------------------------------------------------------===//

#include "asan_gpu_report.h"

using namespace __asan;

GPU_INTERFACE void __asan_gpu_report(uptr pc, uptr addr, uptr size,
                                     KernelErrorKind kind, bool is_fatal) {
  ReportError(pc, addr, size, kind, is_fatal,
              [&](KernelErrorRecord *record, BoundsDetails *details) {
                const uptr poison = FindPoison(addr, size);
                const uptr bad_byte = poison ? poison : addr;
                DescribeBadByte(record, bad_byte, ReasonForPoison(bad_byte));
                details->site = 0;
              });
}
