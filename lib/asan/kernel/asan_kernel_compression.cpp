//===-- asan_kernel_compression.cpp ---------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Decompresses a bundle of device code that clang has compressed, to see
// whether the code is instrumented.
//
//===----------------------------------------------------------------------===//

#include "asan/kernel/asan_kernel_compression.h"

#include <dlfcn.h>

#include "sanitizer_common/sanitizer_common.h"
#include "sanitizer_common/sanitizer_lazy_library.h"

namespace __asan {

namespace {

// A library that is loaded only while it is needed. If it stayed loaded, ROCm
// would get it later even where it needs a newer version of the same name.
class BorrowedLibrary {
 public:
  // AMD's pip wheels ship copies of these libraries under other names. Such a
  // copy is used if it is already loaded.
  BorrowedLibrary(const char *wheel_name, const char *name) {
    handle_ = dlopen(wheel_name, RTLD_LAZY | RTLD_NOLOAD);
    if (!handle_)
      handle_ = dlopen(name, RTLD_LAZY);
  }
  ~BorrowedLibrary() {
    if (handle_)
      dlclose(handle_);
    dlerror();  // The program must not see errors of our lookups.
  }
  BorrowedLibrary(const BorrowedLibrary &) = delete;
  BorrowedLibrary &operator=(const BorrowedLibrary &) = delete;

  template <class Function>
  Function *Find(const char *name) const {
    return handle_ ? reinterpret_cast<Function *>(GetRealDlsym()(handle_, name))
                   : nullptr;
  }

 private:
  void *handle_;
};

}  // namespace

static bool InflateZlib(ByteRange from, char *to, uptr size) {
  const BorrowedLibrary zlib("librocm_sysdeps_z.so.1", "libz.so.1");
  auto *inflate =
      zlib.Find<int(char *, uptr *, const char *, uptr)>("uncompress");
  uptr written = size;
  return inflate && !inflate(to, &written, from.data, from.size) &&
         written == size;
}

static bool InflateZstd(ByteRange from, char *to, uptr size) {
  const BorrowedLibrary zstd("librocm_sysdeps_zstd.so.1", "libzstd.so.1");
  auto *measure =
      zstd.Find<uptr(const char *, uptr)>("ZSTD_findFrameCompressedSize");
  auto *inflate =
      zstd.Find<uptr(char *, uptr, const char *, uptr)>("ZSTD_decompress");
  if (!measure || !inflate)
    return false;
  // Both functions return an error as a huge size.
  const uptr length = measure(from.data, from.size);
  return length <= from.size && inflate(to, size, from.data, length) == size;
}

DeviceCodeSummary DecompressAndSummarize(ByteRange bytes) {
  CompressedBundle bundle;
  if (!ReadCompressedBundle(bytes, &bundle))
    return SummarizeDeviceCode(bytes);
  auto *plain = static_cast<char *>(
      MmapOrDieOnFatalError(bundle.plain_size, "a bundle of device code"));
  if (!plain)
    return {};
  const auto inflate = bundle.is_zstd ? InflateZstd : InflateZlib;
  const DeviceCodeSummary summary =
      inflate(bundle.stream, plain, bundle.plain_size)
          ? SummarizeDeviceCode({plain, bundle.plain_size})
          : DeviceCodeSummary{};
  UnmapOrDie(plain, bundle.plain_size);
  return summary;
}

}  // namespace __asan
