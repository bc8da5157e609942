// Chooses the format by the file's ending, and writes the file.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "report_file.h"

#include "error.h"
#include "files.h"
#include "formats.h"

#include <system_error>

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/raw_ostream.h>

namespace fs = std::filesystem;

namespace amdgpu_asan {

static bool endsWith(const fs::path &Path, const char *Ending) {
  return llvm::StringRef(Path.native()).ends_with_insensitive(Ending);
}

ReportFile::ReportFile(const fs::path &Path)
    : Path(Path),
      IsSarif(endsWith(Path, ".sarif") || endsWith(Path, ".sarif.json")) {
  if (!IsSarif && !endsWith(Path, ".json"))
    throw usageError("the name of the report '" + Path.string() +
                     "' must end in .json or .sarif");
  std::error_code Ignored;
  if (const fs::file_status Status = fs::symlink_status(Path, Ignored);
      fs::exists(Status) && !fs::is_regular_file(Status)) {
    InPlace.emplace(Path);
    return;
  }
  replaceFile(Path, "");
  fs::remove(Path);
}

void ReportFile::write(const RunRecord &Run) const {
  const auto Print = [&](llvm::raw_ostream &Stream) {
    llvm::json::OStream Json(Stream, /*IndentSize=*/2);
    (IsSarif ? printSarif : printJson)(Run, Json);
    Stream << '\n';
  };
  if (InPlace)
    InPlace->write(Print);
  else
    replaceFile(Path, Print);
}

} // namespace amdgpu_asan
