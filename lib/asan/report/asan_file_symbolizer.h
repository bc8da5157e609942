//===-- asan_file_symbolizer.h ----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Asks llvm-symbolizer about files in memory. ASan's own symbolizer only takes
// addresses in the loader's modules, so this runs a second one. That also keeps
// the host's frames safe from a code object that crashes it.
//
//===----------------------------------------------------------------------===//
#ifndef ASAN_FILE_SYMBOLIZER_H
#define ASAN_FILE_SYMBOLIZER_H

#include "asan/asan_internal.h"

namespace __asan {

// A file whose bytes the caller writes to descriptor().
class FileForSymbolizer {
 public:
  // Files with the same nonzero `serial` must have the same bytes, and are read
  // only once.
  explicit FileForSymbolizer(u64 serial = 0);
  ~FileForSymbolizer();
  FileForSymbolizer(const FileForSymbolizer &) = delete;
  FileForSymbolizer &operator=(const FileForSymbolizer &) = delete;

  // Invalid if there is no descriptor free, or with symbolize=0.
  fd_t descriptor() const { return descriptor_; }

  // `command` is CODE, DATA or FRAME. Returns false if there is no answer.
  bool Ask(const char *command, uptr offset,
           InternalScopedString *answer) const;

 private:
  const u64 serial_;
  const fd_t descriptor_;
};

}  // namespace __asan

#endif  // ASAN_FILE_SYMBOLIZER_H
