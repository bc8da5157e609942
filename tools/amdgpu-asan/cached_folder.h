// Folders that the command makes for one compiler or ROCm, and keeps.
// Several commands may fill the same one at the same time, as under make -j.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_CACHED_FOLDER_H
#define AMDGPU_ASAN_CACHED_FOLDER_H

#include <filesystem>
#include <string>

namespace amdgpu_asan {

/// The folder for one kind of contents. \p Key holds all that they depend on.
std::filesystem::path cachedFolder(const std::string &Kind,
                                   const std::string &Key);

/// Gives the folder a symbolic link to the target, under the target's name.
void linkInto(const std::filesystem::path &Folder,
              const std::filesystem::path &Target);

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_CACHED_FOLDER_H
