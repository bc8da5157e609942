// Reads a report file of this version or an earlier one, in either format.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_REPORT_READ_REPORT_H
#define AMDGPU_ASAN_REPORT_READ_REPORT_H

#include "run_record.h"

#include <filesystem>

namespace amdgpu_asan {

/// Throws an Error that names the file and what is wrong with it.
RunRecord readReport(const std::filesystem::path &Path);

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_REPORT_READ_REPORT_H
