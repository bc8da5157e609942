//===-- asan_file_symbolizer.h ----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Asks llvm-symbolizer about files in memory. ASan's own symbolizer only takes
// addresses in modules that the dynamic loader knows, so this runs a second
// process. If a code object crashes that process, host frames still get names.
//
//===----------------------------------------------------------------------===//
#ifndef ASAN_FILE_SYMBOLIZER_H
#define ASAN_FILE_SYMBOLIZER_H

#include "asan/asan_internal.h"

namespace __asan {

// A file in memory. The caller writes its contents to descriptor().
class FileForSymbolizer {
 public:
  // Files with the same nonzero `serial` must have the same bytes, because the
  // symbolizer reads only the first of them.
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
