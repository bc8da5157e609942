//===-- asan_error_counts.cpp ---------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// With halt_on_error=0, prints at the end of the run how many errors there were
// of each kind at each source line. The kind and the line are taken from the
// SUMMARY line, which the reports of all sanitizers have.
//
//===----------------------------------------------------------------------===//
#include "asan/asan_flags.h"
#include "asan/core/asan_device_hooks.h"
#include "asan/report/asan_debugger.h"
#include "sanitizer_common/sanitizer_error_callback.h"
#include "sanitizer_common/sanitizer_signal_deferral.h"

namespace __asan {

namespace {
struct ErrorCount {
  const char *kind_and_line;
  uptr count;
};
}  // namespace

// The process that owns `mutex` and `counts`. A forked child resets both, since
// a thread of its parent may have held the lock at the fork.
static atomic_uintptr_t counting_pid;
static DeferringSpinMutex mutex;
static InternalMmapVectorNoCtor<ErrorCount> counts;

// If the first `length` characters end in ":NUMBER", returns their length
// without that ending. Otherwise returns `length`.
static uptr WithoutNumber(const char *text, uptr length) {
  uptr end = length;
  while (end && IsDigit(text[end - 1])) end--;
  return end && end < length && text[end - 1] == ':' ? end - 1 : length;
}

// A summary is "KIND FILE:LINE:COLUMN in FUNCTION". One without a line number
// is kept whole. Only a summary of leaks starts with a digit.
static void AppendKindAndLine(const char *summary, InternalScopedString *text) {
  if (IsDigit(*summary))
    return text->Append("memory-leak");
  const char *function = internal_strstr(summary, " in ");
  const uptr place = function ? function - summary : internal_strlen(summary);
  const uptr line = WithoutNumber(summary, place);
  if (line == place)
    return text->Append(summary);
  const bool has_column = WithoutNumber(summary, line) < line;
  text->AppendF("%.*s", static_cast<int>(has_column ? line : place), summary);
}

// Reports are made one at a time, so no two threads reset the counts at once.
static void Count(const char *summary) {
  if (atomic_load_relaxed(&counting_pid) != internal_getpid()) {
    internal_memset(&mutex, 0, sizeof(mutex));
    counts.Initialize(0);
    atomic_store(&counting_pid, internal_getpid(), memory_order_release);
  }
  InternalScopedString key;
  AppendKindAndLine(summary, &key);
  const DeferringLock lock(&mutex);
  for (ErrorCount &known : counts) {
    if (!internal_strcmp(known.kind_and_line, key.data())) {
      known.count++;
      return;
    }
  }
  counts.push_back({internal_strdup(key.data()), 1});
}

static void OnSummary(const char *summary) {
  if (!flags()->halt_on_error)
    Count(summary);
  __amdgpu_asan_on_report();
}

static void PrintCounts() {
  if (atomic_load(&counting_pid, memory_order_acquire) != internal_getpid())
    return;
  InternalScopedString lines;
  uptr total = 0;
  {
    const DeferringLock lock(&mutex);
    Sort(counts.data(), counts.size(),
         [](const ErrorCount &a, const ErrorCount &b) {
           return a.count != b.count
                      ? a.count > b.count
                      : internal_strcmp(a.kind_and_line, b.kind_and_line) < 0;
         });
    for (const ErrorCount &each : counts) {
      lines.AppendF("%6zu %s\n", each.count, each.kind_and_line);
      total += each.count;
    }
    counts.clear();
  }
  if (!total)
    return;
  Report("%s: %zu error(s) were reported, by kind and line:\n",
         SanitizerToolName, total);
  Printf("%s", lines.data());
}

// This runs before the leak check is registered with atexit, so the counts are
// printed after that check.
void InitializeErrorCounts() {
  summary_callback = OnSummary;
  if (flags()->halt_on_error)
    return;
  Atexit(PrintCounts);
  AddDieCallback(PrintCounts);
}

}  // namespace __asan
