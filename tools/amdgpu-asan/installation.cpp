// Where the command's parts are.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "installation.h"

#include "error.h"
#include "files.h"
#include "launcher/protocol.h"

#include <functional>
#include <string>
#include <system_error>

namespace fs = std::filesystem;

namespace amdgpu_asan {

static bool fitsPreloadList(const fs::path &Path) {
  return Path.native().find_first_of(PreloadSeparators) == std::string::npos;
}

Installation Installation::locate() {
  const fs::path Prefix =
      fs::canonical("/proc/self/exe").parent_path().parent_path();
  return Installation(Prefix / "lib" / "amdgpu-asan");
}

// LD_PRELOAD has no quoting. A link, unlike a bare name with LD_LIBRARY_PATH,
// still works in the children of a script that overwrites that variable.
Installation Installation::forPreloading() const {
  if (fitsPreloadList(Folder))
    return *this;
  const fs::path Link =
      privateTemporaryFolder() /
      std::to_string(std::hash<std::string>()(Folder.native()));
  std::error_code Ignored; // An earlier or concurrent run may have made it.
  fs::create_directory_symlink(Folder, Link, Ignored);
  if (fs::read_symlink(Link, Ignored) != Folder)
    throw Error(ExitStatus::Failure,
                "cannot link " + Link.string() + " to " + Folder.string() +
                    "; remove it, or set TMPDIR to another place");
  return Installation(Link);
}

fs::path Installation::part(const fs::path &Name) const {
  fs::path Path = Folder / Name;
  if (!fs::exists(Path))
    throw Error(ExitStatus::Failure,
                Path.string() + " is missing; run scripts/build, and keep bin/ "
                                "and lib/ side by side");
  return Path;
}

fs::path Installation::resourceDirectory() const { return part("clang"); }

fs::path Installation::sharedRuntime() const {
  return part("clang/lib/linux/libclang_rt.asan-x86_64.so");
}

fs::path Installation::deviceRuntime() const {
  return part("bitcode/asanrtl.bc");
}

fs::path Installation::deviceRuntimeSource() const {
  return part("source/asan_device");
}

fs::path Installation::deviceMallocHeader() const {
  return part("source/asan_device/asan_bounds_malloc.h");
}

fs::path Installation::passSource() const { return part("source/asan_pass"); }

fs::path Installation::passPlugins() const { return part("pass"); }

fs::path Installation::headers() const { return part("include"); }

fs::path Installation::wavefrontSizeHeader() const {
  return part("include/wavefront_size.h");
}

fs::path Installation::simulator() const { return part("libamdgpu-sim.so"); }

fs::path Installation::launcher() const {
  return part("libamdgpu-asan-launcher.so");
}

fs::path Installation::hiprtcInterposer() const {
  return part("libamdgpu-asan-hiprtc.so");
}

fs::path Installation::hiprtcTrial() const { return part("hiprtc-trial"); }

fs::path Installation::cmakeRocmRoot() const { return part("rocm"); }

fs::path Installation::probe() const { return part("doctor/probe"); }

fs::path Installation::plantedBugs() const {
  return part("doctor/planted_bugs.hip");
}

} // namespace amdgpu_asan
