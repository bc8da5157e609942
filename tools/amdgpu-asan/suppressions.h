// run --suppressions: one file for ASan and LeakSanitizer, as people save it.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_SUPPRESSIONS_H
#define AMDGPU_ASAN_SUPPRESSIONS_H

#include "process.h"

namespace amdgpu_asan {

/// Names clean copies in ASAN_OPTIONS and LSAN_OPTIONS, which include the files
/// that those named already. Throws an Error with the line of a mistake.
void applySuppressions(const Arguments &Files);

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_SUPPRESSIONS_H
