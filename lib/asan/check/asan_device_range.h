//===-- asan_device_range.h -------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Checks of the address ranges that are handed to a device runtime. A range
// may be host or device memory.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_DEVICE_RANGE_H
#define ASAN_DEVICE_RANGE_H

#include "asan/asan_internal.h"

namespace __asan {

// The rows of a two- or three-dimensional copy or fill.
struct DeviceBox {
  uptr beg;
  uptr width;  // In bytes.
  uptr height;
  uptr depth;
  uptr pitch;
  uptr slice;

  // Runtimes refuse rows that run into one another, and touch no memory then.
  bool IsWellFormed() const {
    return beg && width && height && depth && (height == 1 || width <= pitch) &&
           (depth == 1 || (height - 1) * pitch + width <= slice);
  }
  uptr RowCount() const { return height * depth; }
  uptr Row(uptr i) const {
    return beg + i / height * slice + i % height * pitch;
  }
  uptr End() const { return Row(RowCount() - 1) + width; }
};

// Checks the ranges of one intercepted call, and reports the first bad one
// unless it is suppressed. Construct it with DEVICE_RANGE_CHECKER.
class DeviceRangeChecker {
 public:
  DeviceRangeChecker(const char *function, uptr pc, uptr bp)
      : function_(function), pc_(pc), bp_(bp) {}

  void Read(const void *ptr, uptr size) { Check(ptr, size, false); }
  void Write(const void *ptr, uptr size) { Check(ptr, size, true); }
  void Copy(const void *dst, const void *src, uptr size);
  void Read(const DeviceBox &box) { Check(box, false); }
  void Write(const DeviceBox &box) { Check(box, true); }
  void Copy(const DeviceBox &dst, const DeviceBox &src);
  // Checks a range that is to be pinned, which the caller may have widened to
  // whole pages.
  void Lock(const void *ptr, uptr size);

  bool has_reported() const { return has_reported_; }

 private:
  void Check(const void *ptr, uptr size, bool is_write);
  void Check(const DeviceBox &box, bool is_write);
  void CheckDisjoint(uptr dst, uptr src, uptr size);
  // `size` bytes were asked for; [beg, end) is the part to check.
  void CheckPart(uptr beg, uptr end, uptr size, bool is_write);
  bool ShouldReport(BufferedStackTrace *stack);

  const char *const function_;
  const uptr pc_;
  const uptr bp_;
  bool found_error_ = false;
  bool has_reported_ = false;
};

}  // namespace __asan

// A macro, so that stacks begin in the interceptor.
#define DEVICE_RANGE_CHECKER(variable, function)                     \
  DeviceRangeChecker variable(#function, StackTrace::GetCurrentPc(), \
                              GET_CURRENT_FRAME())

#endif  // ASAN_DEVICE_RANGE_H
