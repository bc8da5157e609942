//===-- asan_kernel_names.cpp ---------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Keeps kernels' names, and matches them against suppressions.
//
//===----------------------------------------------------------------------===//

#include "asan/kernel/asan_kernel_names.h"

#include "asan/core/asan_kernel_suppressions.h"
#include "asan/core/asan_table.h"
#include "asan/report/asan_kernel_text.h"
#include "sanitizer_common/sanitizer_hash.h"

namespace __asan {

namespace {
struct Name {
  uptr key;  // Its hash, or the next free number after that.
  const char *text;
};
}  // namespace

static RecordTable<Name> names;

u64 HashName(const char *name, uptr length) {
  MurMur2Hash64Builder hash(length);
  for (uptr i = 0; i < length; i++) hash.add(name[i]);
  return hash.get();
}

const char *InternName(const char *name) {
  uptr key = HashName(name, internal_strlen(name));
  const TableLock lock(&names);
  for (;; key++) {
    Name *record = names.FindOrAdd(key);
    if (!record->text)
      record->text = internal_strdup(name);
    if (!internal_strcmp(record->text, name))
      return record->text;
  }
}

bool IsKernelSuppressed(const char *name) {
  return HaveKernelSuppressions() &&
         (MatchesKernelSuppression(name) ||
          MatchesKernelSuppression(DemangleKernelName(name)));
}

}  // namespace __asan
