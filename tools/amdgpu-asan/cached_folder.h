// Folders that the command makes for one compiler or ROCm, and keeps.
// Several commands may fill the same one at the same time, as under make -j.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_CACHED_FOLDER_H
#define AMDGPU_ASAN_CACHED_FOLDER_H

#include <chrono>
#include <filesystem>
#include <string>

namespace amdgpu_asan {

/// The folder for one kind of contents. \p Key holds all that they depend on.
std::filesystem::path cachedFolder(const std::string &Kind,
                                   const std::string &Key);

/// The names and contents of a folder's files, for a key.
std::string contentsOf(const std::filesystem::path &Folder);

/// Lets one command at a time do work that takes long. The lock ends with its
/// process, however that ends.
class FolderLock {
public:
  FolderLock(const std::filesystem::path &Folder,
             std::chrono::seconds LongestWait);
  ~FolderLock();
  FolderLock(const FolderLock &) = delete;
  FolderLock &operator=(const FolderLock &) = delete;

  bool hasTimedOut() const { return TimedOut; }

private:
  int Descriptor;
  bool TimedOut = false;
};

/// Gives the folder a symbolic link to the target, under the target's name.
void linkInto(const std::filesystem::path &Folder,
              const std::filesystem::path &Target);

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_CACHED_FOLDER_H
