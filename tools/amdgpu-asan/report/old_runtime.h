// Reads the lines that only our own reports have, for programs that are linked
// statically with the runtime of version 0.1.0. That one writes no records.
// Its wording is fixed, so this file need not follow today's.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_REPORT_OLD_RUNTIME_H
#define AMDGPU_ASAN_REPORT_OLD_RUNTIME_H

#include "findings.h"

#include <llvm/ADT/StringRef.h>

namespace amdgpu_asan {

/// Adds to \p Report what the line says of kernels, launches and canaries. If
/// a stack follows, \p Frames is set to where that belongs. \p Described is the
/// block that the line would be about, or null if that is not the report's own.
/// Returns false for a line that is not one of ours.
bool readOldRuntimeLine(llvm::StringRef Line, Finding &Report, Block *Described,
                        Stack *&Frames);

/// \p Summary is what follows the sanitizer's name.
void readOldRuntimeSummary(llvm::StringRef Summary, Finding &Report);

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_REPORT_OLD_RUNTIME_H
