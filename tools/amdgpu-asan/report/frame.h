// Reads a line of a sanitizer's stack trace, and tells whose code it names.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_REPORT_FRAME_H
#define AMDGPU_ASAN_REPORT_FRAME_H

#include "findings.h"

#include <optional>

#include <llvm/ADT/StringRef.h>

namespace amdgpu_asan {

std::optional<Frame> parseFrame(llvm::StringRef Line);

/// Takes FILE[:LINE[:COLUMN]] or (MODULE+OFFSET).
Frame parsePlace(llvm::StringRef Place);

bool isInSanitizersSource(const Frame &Place);
/// Neither the sanitizer's, nor the system's, nor ROCm's.
bool isInUsersSource(const Frame &Place);

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_REPORT_FRAME_H
