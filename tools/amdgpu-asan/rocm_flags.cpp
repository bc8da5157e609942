// The flags that make clang use the chosen ROCm.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "rocm_flags.h"

#include "cached_folder.h"
#include "files.h"

#include <algorithm>
#include <array>
#include <string>

namespace fs = std::filesystem;

namespace amdgpu_asan {

/// A conda environment, for one, would also shadow the system's zlib and curl.
static fs::path folderOfHeaders(const Rocm &Stack) {
  fs::path All = fs::canonical(Stack.Root / "include");
  if (!Stack.sharesItsFolders())
    return All;
  constexpr std::array Prefixes{"amd",  "hip", "hsa",   "miopen",
                                "rccl", "roc", "thrust"};
  fs::path Folder = cachedFolder("include", All);
  for (const fs::path &Entry : entriesOf(All))
    if (std::ranges::any_of(Prefixes, [&](const char *Prefix) {
          return Entry.filename().native().starts_with(Prefix);
        }))
      linkInto(Folder, Entry);
  return Folder;
}

Arguments headerFlags(const Rocm &Stack, const ClangArguments &User) {
  Arguments Flags;
  const auto Named = Rocm::namedBy(User);
  if (!Named)
    Flags.push_back("--rocm-path=" + Stack.Root.string());
  else if (Named->Root != Stack.Root)
    Flags.push_back("--hip-path=" + Stack.Root.string());
  if (const auto Version = Stack.hipVersion();
      Version && !Stack.hasVersionFile())
    Flags.push_back("--hip-version=" + std::to_string(Version->Major) + "." +
                    std::to_string(Version->Minor));
  if (Stack.isInSystemFolders() || !isPresent(Stack.Root / "include/hip"))
    return Flags;
  // By itself clang searches them last. Unlike -isystem, these two options come
  // after every -isystem of the user's.
  const std::string Headers = folderOfHeaders(Stack);
  Flags.insert(Flags.end(), {"-cxx-isystem", Headers, "-Xclang", "-c-isystem",
                             "-Xclang", Headers});
  return Flags;
}

Arguments libraryFlags(const ClangArguments &User) {
  if (!User.hasAny({"-lamdhip64", "-lhsa-runtime64", "-lhiprtc", "--hip-link"}))
    return {};
  const auto Stack = Rocm::chosenBy(User);
  const auto Folder = Stack && !Stack->isInSystemFolders()
                          ? Stack->sharedLibraries()
                          : std::nullopt;
  if (!Folder)
    return {};
  const std::string Path = fs::absolute(*Folder);
  return {"-L" + Path, "-Xlinker", "-rpath", "-Xlinker", Path};
}

} // namespace amdgpu_asan
