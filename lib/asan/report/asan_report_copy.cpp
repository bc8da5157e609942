//===-- asan_report_copy.cpp ----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Passes errors and reports on to `amdgpu-asan run`, if that is watching.
//
//===----------------------------------------------------------------------===//

#include "asan/report/asan_report_copy.h"

#include <fcntl.h>
#include <sys/shm.h>
#include <sys/syscall.h>
#include <sys/utsname.h>

#include "asan/asan_internal.h"
#include "asan/core/asan_device_hooks.h"
#include "asan/report/asan_debugger.h"
#include "asan/report/asan_job_rank.h"
#include "asan/report/asan_run_protocol.h"
#include "sanitizer_common/sanitizer_error_callback.h"
#include "sanitizer_common/sanitizer_linux.h"
#include "sanitizer_common/sanitizer_posix.h"

namespace __asan {

static const char *folder;
static RunChannel *channel;
static long *launch_counts;
// The host is null if no launcher has started this process.
static const char *host;
static int rank;
// A forked child is another process, with a file and errors of its own.
static atomic_uintptr_t pid_that_spills;
static atomic_uintptr_t pid_with_error;

static bool IsThisProcess(const atomic_uintptr_t &pid) {
  return atomic_load_relaxed(&pid) == internal_getpid();
}

// Keeps neither a buffer, which a crash would lose, nor a descriptor, which the
// program might close. Returns the part that was not written.
static const char *AppendToFile(const char *name, const char *text) {
  InternalScopedString path;
  path.AppendF("%s/%s", folder, name);
  const uptr fd = internal_open(
      path.data(), O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
  if (internal_iserror(fd))
    return text;
  const uptr written = internal_write(fd, text, internal_strlen(text));
  internal_close(fd);
  return internal_iserror(written) ? text : text + written;
}

static void Spill(const char *name, const char *text) {
  const uptr name_size = internal_strlen(name) + 1;
  const uptr size = name_size + internal_strlen(text) + 1;
  const uptr offset =
      __atomic_fetch_add(&channel->spill_used, size, __ATOMIC_RELAXED);
  if (offset > RunChannel::kSpillSize || size > RunChannel::kSpillSize - offset)
    return;
  internal_memcpy(channel->spill + offset, name, name_size);
  internal_memcpy(channel->spill + offset + name_size, text, size - name_size);
}

static void Copy(const char *text) {
  constexpr int kMaxNameLength = 160;
  InternalScopedString name;
  name.AppendF("%zu.%.*s", internal_getpid(), kMaxNameLength, GetProcessName());
  if (host)
    name.AppendF("%c%d%c%s", kRankMark, rank, kRankMark, host);
  // After one failure the file gets no more, which keeps the text in order.
  if (!IsThisProcess(pid_that_spills))
    text = AppendToFile(name.data(), text);
  if (!*text || !channel)
    return;
  atomic_store_relaxed(&pid_that_spills, internal_getpid());
  Spill(name.data(), text);
}

static void CopyAndKeep(const char *text) {
  Copy(text);
  AppendToErrorMessageBuffer(text);
}

bool ReportsAreCopied() { return folder; }

void CopyMarkedLine(char mark, const char *text) {
  InternalScopedString line;
  line.AppendF("\n%c%s\n", mark, text);
  Copy(line.data());
}

void CopyRecord(const char *json) { CopyMarkedLine(kRecordMark, json); }

long *SharedLaunchCounts() { return launch_counts; }

void CountError() {
  // Otherwise the debugger stops after the summary, with the report in view.
  if (!common_flags()->print_summary)
    __amdgpu_asan_on_report();
  atomic_store_relaxed(&pid_with_error, internal_getpid());
  if (channel)
    __atomic_fetch_add(&channel->errors, 1, __ATOMIC_RELAXED);
  if (host)
    Report("Report of rank %d on host %s:\n", rank, host);
}

// A bad option or a failed CHECK ends the process without any report.
static void CountFatalError() {
  if (IsThisProcess(pid_with_error))
    return;
  CountError();
  CopyRecord("{\"kind\":\"fatal-error\"}");
}

// ASan is not ready for the C library's shmat to be called yet.
static uptr SystemCall(uptr number, uptr first, uptr second = 0,
                       void *third = nullptr) {
  uptr result;
  __asm__ volatile("syscall"
                   : "=a"(result)
                   : "a"(number), "D"(first), "S"(second), "d"(third)
                   : "rcx", "r11", "memory");
  return result;
}

static void AttachChannel() {
  const char *text = GetEnv(kRunChannelVariable);
  if (!text)
    return;
  const s64 id = internal_simple_strtoll(text, &text, 10);
  if (*text != ':')
    return;
  const uptr address = SystemCall(SYS_shmat, id);
  if (internal_iserror(address))
    return;
  auto *attached = reinterpret_cast<RunChannel *>(address);
  if (attached->key !=
      static_cast<u64>(internal_simple_strtoll(text + 1, nullptr, 10))) {
    SystemCall(SYS_shmdt, address);
    return;
  }
  channel = attached;
  shmid_ds segment;
  if (!internal_iserror(SystemCall(SYS_shmctl, id, IPC_STAT, &segment)) &&
      segment.shm_segsz >= sizeof(RunChannel))
    launch_counts = attached->launches;
}

static void FindRankAndHost() {
  rank = FindJobRank(GetEnv).rank;
  utsname names;
  if (rank < 0 || internal_uname(&names))
    return;
  MakeHostNameSafe(names.nodename);
  host = internal_strdup(names.nodename);
}

void InitializeReportCopy() {
  FindRankAndHost();
  error_callback = CountError;
  const char *named = GetEnv(kReportFolderVariable);
  if (!named || !*named)
    return;
  folder = internal_strdup(named);
  AttachChannel();
  AddDieCallback(CountFatalError);
  ResumeReportCopy();
}

void ResumeReportCopy() {
  if (folder)
    SetPrintfAndReportCallback(CopyAndKeep);
}

}  // namespace __asan
