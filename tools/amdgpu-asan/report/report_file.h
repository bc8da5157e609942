// The file that run --report names.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_REPORT_REPORT_FILE_H
#define AMDGPU_ASAN_REPORT_REPORT_FILE_H

#include "files.h"
#include "findings.h"
#include "process.h"

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace amdgpu_asan {

struct RunRecord {
  Arguments Command;
  Termination End;
  Findings Found;
  /// Why --require-checks has failed the run.
  std::vector<std::string> UnmetRequirements;
};

class ReportFile {
public:
  /// Throws an Error now if writing would fail after the run. Removes or
  /// empties an older report, which could be taken for this run's.
  explicit ReportFile(const std::filesystem::path &Path);

  void write(const RunRecord &Run) const;
  /// Whether writing may wait for a reader.
  bool mayBlock() const { return InPlace.has_value(); }

private:
  std::filesystem::path Path;
  bool IsSarif;
  /// Set for a link, a FIFO or a device, which must not be replaced.
  std::optional<OutputFile> InPlace;
};

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_REPORT_REPORT_FILE_H
