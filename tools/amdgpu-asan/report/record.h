// Reads the record that the runtime writes for each finding of its own.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_REPORT_RECORD_H
#define AMDGPU_ASAN_REPORT_RECORD_H

#include "findings.h"

#include <optional>

#include <llvm/ADT/StringRef.h>

namespace amdgpu_asan {

/// The source, the message and the text are not in a record. Nothing is
/// returned for one that was cut short.
std::optional<Finding> parseRecord(llvm::StringRef Json);

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_REPORT_RECORD_H
