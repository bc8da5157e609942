// Chooses the format by the file's ending, and writes the file.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "report_file.h"

#include "error.h"
#include "files.h"
#include "formats.h"

#include <string>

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
  replaceFile(Path, "");
  fs::remove(Path);
}

void ReportFile::write(const RunRecord &Run) const {
  std::string Text;
  llvm::raw_string_ostream Stream(Text);
  llvm::json::OStream(Stream, /*IndentSize=*/2)
      .value(IsSarif ? asSarif(Run) : asJson(Run));
  replaceFile(Path, Text + '\n');
}

} // namespace amdgpu_asan
