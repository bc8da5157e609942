// Where the command's parts are. It finds them from its own real path, so the
// tree can be moved and the command can be reached through a symbolic link.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_INSTALLATION_H
#define AMDGPU_ASAN_INSTALLATION_H

#include <filesystem>

namespace amdgpu_asan {

/// Each accessor throws an Error if its part is missing.
class Installation {
public:
  static Installation locate();

  /// The same parts, by paths that LD_PRELOAD can hold.
  Installation forPreloading() const;

  std::filesystem::path resourceDirectory() const;
  std::filesystem::path sharedRuntime() const;
  std::filesystem::path deviceRuntime() const;
  std::filesystem::path deviceRuntimeSource() const;
  std::filesystem::path deviceMallocHeader() const;
  std::filesystem::path passSource() const;
  /// It has a folder for each major version of clang.
  std::filesystem::path passPlugins() const;
  std::filesystem::path headers() const;
  std::filesystem::path wavefrontSizeHeader() const;
  std::filesystem::path simulator() const;
  std::filesystem::path launcher() const;
  std::filesystem::path hiprtcInterposer() const;
  std::filesystem::path hiprtcTrial() const;
  std::filesystem::path cmakeRocmRoot() const;
  std::filesystem::path probe() const;
  std::filesystem::path plantedBugs() const;

private:
  explicit Installation(std::filesystem::path Folder)
      : Folder(std::move(Folder)) {}
  std::filesystem::path part(const std::filesystem::path &Name) const;

  std::filesystem::path Folder; ///< PREFIX/lib/amdgpu-asan
};

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_INSTALLATION_H
