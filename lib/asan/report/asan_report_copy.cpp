//===-- asan_report_copy.cpp ----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The folder is named by a variable of its own, since test drivers often
// replace ASAN_OPTIONS. Each process appends to the file <pid>.<program> there.
//
//===----------------------------------------------------------------------===//

#include "asan/report/asan_report_copy.h"

#include <fcntl.h>

#include "asan/asan_internal.h"
#include "sanitizer_common/sanitizer_posix.h"

namespace __asan {

static constexpr int kMaxNameLength = 200;
static const char *folder;

// Keeps neither a buffer, which a crash would lose, nor a descriptor, which the
// program might close.
static void CopyAndKeep(const char *text) {
  InternalScopedString path;
  path.AppendF("%s/%zu.%.*s", folder, internal_getpid(), kMaxNameLength,
               GetProcessName());
  const uptr fd = internal_open(
      path.data(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  if (!internal_iserror(fd)) {
    internal_write(fd, text, internal_strlen(text));
    internal_close(fd);
  }
  AppendToErrorMessageBuffer(text);
}

void InitializeReportCopy() {
  const char *named = GetEnv("AMDGPU_ASAN_REPORT_FOLDER");
  if (!named || !*named)
    return;
  folder = internal_strdup(named);
  SetPrintfAndReportCallback(CopyAndKeep);
}

}  // namespace __asan
