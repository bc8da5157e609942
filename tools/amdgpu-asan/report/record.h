// Reads a finding from JSON: from the record that the runtime writes for each
// of its own, or from a report file, which has the same keys and a few more.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_REPORT_RECORD_H
#define AMDGPU_ASAN_REPORT_RECORD_H

#include "fields.h"
#include "findings.h"

#include <optional>

#include <llvm/ADT/StringRef.h>

namespace amdgpu_asan {

/// The source, the message and the text are not in a record. Nothing is
/// returned for one that was cut short.
std::optional<Finding> parseRecord(llvm::StringRef Json);

/// These throw a FormatError.
Finding findingOf(const Fields &Json);
Warning warningOf(const Fields &Json);
Placement placementOf(const Fields &Json);

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_REPORT_RECORD_H
