// The file that run --report names.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_REPORT_REPORT_FILE_H
#define AMDGPU_ASAN_REPORT_REPORT_FILE_H

#include "findings.h"
#include "process.h"

#include <filesystem>

namespace amdgpu_asan {

struct RunRecord {
  Arguments Command;
  Termination End;
  Findings Found;
};

class ReportFile {
public:
  /// Throws an Error now if writing would fail after the run. Removes an older
  /// report, which could be taken for this run's.
  explicit ReportFile(const std::filesystem::path &Path);

  void write(const RunRecord &Run) const;

private:
  std::filesystem::path Path;
  bool IsSarif;
};

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_REPORT_REPORT_FILE_H
