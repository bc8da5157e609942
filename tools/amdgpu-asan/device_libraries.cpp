// Puts our device runtime among ROCm's device libraries.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "device_libraries.h"

#include "cached_folder.h"
#include "error.h"
#include "files.h"
#include "process.h"

#include <string>

namespace fs = std::filesystem;

namespace amdgpu_asan {

Captured compileForGpu(const Installation &Parts, const Clang &Compiler,
                       const char *Name, const fs::path &Output) {
  const fs::path Source = Parts.deviceRuntimeSource();
  return capture({Compiler.Path, "@" + (Source / "compile_flags.txt").string(),
                  "-c", "-emit-llvm", Source / Name, "-o", Output});
}

/// Each compiler builds the runtime for itself, once. Bitcode is not portable:
/// AMD's clang 19, for one, branched off before the format of LLVM 19 was
/// final.
static fs::path deviceRuntimeFor(const Installation &Parts,
                                 const Clang &Compiler) {
  if (Compiler.isBuildCompiler())
    return Parts.deviceRuntime();
  const std::string Key =
      Compiler.Version + contentsOf(Parts.deviceRuntimeSource());
  fs::path Runtime = cachedFolder("device-runtime", Key) / "asanrtl.bc";
  if (isPresent(Runtime))
    return Runtime;

  const TemporaryFolder Work;
  const fs::path Output = Work.path() / Runtime.filename();
  const auto [Built, Said] =
      compileForGpu(Parts, Compiler, "asan_gpu_runtime.cpp", Output);
  if (!Built)
    throw Error(ExitStatus::Failure, Compiler.Path.string() +
                                         " cannot build the device runtime; " +
                                         "set AMDGPU_ASAN_CLANG to a clang "
                                         "that targets AMD GPUs. It said:\n" +
                                         Said);
  replaceFile(Runtime, readFile(Output));
  return Runtime;
}

fs::path withDeviceRuntime(const Installation &Parts, const Clang &Compiler,
                           const fs::path &RocmFolder) {
  const fs::path Runtime = deviceRuntimeFor(Parts, Compiler);
  if (isSameFile(RocmFolder / Runtime.filename(), Runtime))
    return RocmFolder;
  if (isSameFile(RocmFolder / "ockl.bc", Runtime.parent_path() / "ockl.bc"))
    return Runtime.parent_path();

  const fs::path Source = fs::canonical(RocmFolder);
  fs::path Folder =
      cachedFolder("bitcode", Runtime.native() + '\n' + Source.native());
  linkInto(Folder, Runtime);
  for (const fs::path &Library : entriesOf(Source))
    if (Library.extension() == ".bc" &&
        Library.filename() != Runtime.filename())
      linkInto(Folder, Library);
  return Folder;
}

} // namespace amdgpu_asan
