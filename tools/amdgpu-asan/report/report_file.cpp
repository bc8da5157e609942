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

llvm::StringRef formatEndingOf(const fs::path &Path) {
  const llvm::StringRef Name = Path.native();
  for (const llvm::StringRef Ending : {".sarif", ".sarif.json", ".json"})
    if (Name.ends_with_insensitive(Ending))
      return Name.take_back(Ending.size());
  return {};
}

llvm::StringRef requireFormatEnding(const fs::path &Path) {
  const llvm::StringRef Ending = formatEndingOf(Path);
  if (Ending.empty())
    throw usageError("the name of the report '" + Path.string() +
                     "' must end in .json or .sarif");
  return Ending;
}

void printReport(const RunRecord &Run, bool IsSarif,
                 llvm::raw_ostream &Stream) {
  llvm::json::OStream Json(Stream, /*IndentSize=*/2);
  (IsSarif ? printSarif : printJson)(Run, Json);
  Stream << '\n';
}

ReportFile::ReportFile(const fs::path &Path)
    : Path(Path),
      IsSarif(requireFormatEnding(Path).starts_with_insensitive(".sarif")) {
  std::error_code Ignored;
  if (const fs::file_status Status = fs::symlink_status(Path, Ignored);
      fs::exists(Status) && !fs::is_regular_file(Status))
    InPlace.emplace(Path);
}

void ReportFile::clear() const {
  if (InPlace)
    return;
  replaceFile(Path, "");
  std::error_code Ignored;
  fs::remove(Path, Ignored);
}

void ReportFile::write(const RunRecord &Run) const {
  const auto Print = [&](llvm::raw_ostream &Stream) {
    printReport(Run, IsSarif, Stream);
  };
  if (InPlace)
    InPlace->write(Print);
  else
    replaceFile(Path, Print);
}

} // namespace amdgpu_asan
