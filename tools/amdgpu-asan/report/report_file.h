// The file that run --report or merge writes.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_REPORT_REPORT_FILE_H
#define AMDGPU_ASAN_REPORT_REPORT_FILE_H

#include "files.h"
#include "run_record.h"

#include <filesystem>
#include <optional>

namespace amdgpu_asan {

/// The end of a name that says the file's format, such as ".sarif". It is empty
/// if the name is not that of a report file.
llvm::StringRef formatEndingOf(const std::filesystem::path &Path);
/// Throws an Error if it is empty.
llvm::StringRef requireFormatEnding(const std::filesystem::path &Path);

void printReport(const RunRecord &Run, bool IsSarif, llvm::raw_ostream &Stream);

class ReportFile {
public:
  /// Opens what must not be replaced, as a shell's > would.
  explicit ReportFile(const std::filesystem::path &Path);

  /// Throws an Error now if writing would fail after the run. Removes an older
  /// report, which could be taken for this run's.
  void clear() const;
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
