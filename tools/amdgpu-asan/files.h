// Whole files and temporary folders. Failures are thrown as Errors.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_FILES_H
#define AMDGPU_ASAN_FILES_H

#include <filesystem>
#include <string>
#include <vector>

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/Support/raw_ostream.h>

namespace amdgpu_asan {

/// These two answer false, where the standard library's would throw.
bool isPresent(const std::filesystem::path &Path);
bool isSameFile(const std::filesystem::path &Path,
                const std::filesystem::path &Other);

/// Sorted, and without broken links. Empty if there is no such folder.
std::vector<std::filesystem::path>
entriesOf(const std::filesystem::path &Folder);

std::string readFile(const std::filesystem::path &Path);
/// Takes UTF-8, UTF-16 and UTF-32, and gives UTF-8 without a byte order mark.
std::string readText(const std::filesystem::path &Path);

/// Sixteen hexadecimal digits that no other process on any host will choose.
std::string randomName();

/// Returns false if the name is taken. Of several processes, one succeeds.
bool createNewFile(const std::filesystem::path &Path);

/// Prints a file's contents, which then never have to be in memory at once.
using Printer = llvm::function_ref<void(llvm::raw_ostream &)>;

/// A reader sees the old contents or the new, and never a part.
void replaceFile(const std::filesystem::path &Path, Printer Print);
void replaceFile(const std::filesystem::path &Path, const std::string &Text);

/// A file that is opened as a shell's > opens it: a link is followed, an
/// ordinary file is made or emptied, and a FIFO waits for its reader.
class OutputFile {
public:
  explicit OutputFile(const std::filesystem::path &Path);
  ~OutputFile();
  OutputFile(const OutputFile &) = delete;
  OutputFile &operator=(const OutputFile &) = delete;

  void write(Printer Print) const;

private:
  std::filesystem::path Path;
  int Descriptor;
};

/// A folder that only this user can change, and whose path LD_PRELOAD and
/// ASAN_OPTIONS can hold. It outlives the run, as the program's descendants
/// may.
std::filesystem::path privateTemporaryFolder();

class TemporaryFolder {
public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder &) = delete;
  TemporaryFolder &operator=(const TemporaryFolder &) = delete;

  const std::filesystem::path &path() const { return Path; }

private:
  std::filesystem::path Path;
};

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_FILES_H
