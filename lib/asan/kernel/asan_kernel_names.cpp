//===-- asan_kernel_names.cpp ---------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Keeps kernels' names, and matches them against the user's patterns.
//
//===----------------------------------------------------------------------===//

#include "asan/kernel/asan_kernel_names.h"

#include "asan/asan_flags.h"
#include "asan/core/asan_kernel_suppressions.h"
#include "asan/core/asan_table.h"

namespace __asan {

namespace {
struct Name {
  uptr key;  // The name's hash or, after a collision, the next free number.
  const char *text;
};
}  // namespace

static RecordTable<Name> names;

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

static bool MatchesCheckKernels(const char *name) {
  InternalScopedString pattern;
  for (const char *rest = flags()->check_kernels; *rest; rest += *rest == '|') {
    while (IsSpace(*rest)) rest++;
    const char *end = rest + internal_strcspn(rest, "|");
    int length = end - rest;
    while (length && IsSpace(rest[length - 1])) length--;
    pattern.clear();
    pattern.AppendF("%.*s", length, rest);
    if (length && TemplateMatch(pattern.data(), name))
      return true;
    rest = end;
  }
  return false;
}

bool KernelsMayBeSuppressed() {
  return HaveKernelSuppressions() || *flags()->check_kernels;
}

bool IsKernelSuppressed(const char *name) {
  if (!KernelsMayBeSuppressed())
    return false;
  // The user may have copied the name from a report, or from a warning.
  const char *demangled = DemangleKernelName(name);
  InternalScopedString as_in_reports;
  AppendInSpellingOfFrames(demangled, &as_in_reports);
  const char *const spellings[] = {name, demangled, as_in_reports.data()};
  bool is_chosen = !*flags()->check_kernels;
  for (const char *spelling : spellings) {
    if (MatchesKernelSuppression(spelling))
      return true;
    is_chosen = is_chosen || MatchesCheckKernels(spelling);
  }
  return !is_chosen;
}

}  // namespace __asan
