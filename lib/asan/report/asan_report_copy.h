//===-- asan_report_copy.h --------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Leaves a copy of all that the sanitizer prints for `amdgpu-asan run`.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_REPORT_COPY_H
#define ASAN_REPORT_COPY_H

namespace __asan {

void InitializeReportCopy();

}  // namespace __asan

#endif  // ASAN_REPORT_COPY_H
