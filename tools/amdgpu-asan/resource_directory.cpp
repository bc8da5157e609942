// Gives a clang its own resource directory, but with our ASan runtime.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "resource_directory.h"

#include "cached_folder.h"
#include "files.h"

namespace fs = std::filesystem;

namespace amdgpu_asan {

static bool isPartOfAsan(const fs::path &File) {
  return File.filename().native().starts_with("libclang_rt.asan");
}

fs::path resourceDirectoryFor(const Installation &Parts,
                              const Clang &Compiler) {
  if (Compiler.isBuildCompiler())
    return Parts.resourceDirectory();
  const fs::path Ours = Parts.sharedRuntime().parent_path();
  const fs::path Stock = fs::canonical(Compiler.Resources);
  fs::path Folder =
      cachedFolder("clang", Ours.native() + '\n' + Stock.native());

  for (const fs::path &Entry : entriesOf(Stock))
    if (Entry.filename() != "lib")
      linkInto(Folder, Entry);
  // Runtimes lie in lib/linux, or in a folder that is named after the target.
  // Clang tries the second first, and then finds ours in the first.
  fs::create_directories(Folder / "lib/linux");
  for (const fs::path &Target : entriesOf(Stock / "lib")) {
    const fs::path Copy = Folder / "lib" / Target.filename();
    for (const fs::path &Runtime : entriesOf(Target)) {
      fs::create_directory(Copy);
      if (!isPartOfAsan(Runtime))
        linkInto(Copy, Runtime);
    }
  }
  for (const fs::path &Runtime : entriesOf(Ours))
    if (isPartOfAsan(Runtime))
      linkInto(Folder / "lib/linux", Runtime);
  return Folder;
}

} // namespace amdgpu_asan
