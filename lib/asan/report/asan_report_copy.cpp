//===-- asan_report_copy.cpp ----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Copies all that the sanitizer prints to a file that `amdgpu-asan run` reads,
// or to shared memory if the file cannot be written. It also counts errors for
// that command, and names the rank before each report of a parallel job.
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
// `host` is null unless a launcher such as mpirun has started this process.
static const char *host;
static int rank;
// These flags hold a pid, so that a forked child does not inherit them. The
// child has its own file and its own errors.
static atomic_uintptr_t pid_that_spills;
static atomic_uintptr_t pid_with_error;

static bool IsThisProcess(const atomic_uintptr_t &pid) {
  return atomic_load_relaxed(&pid) == internal_getpid();
}

// Opens the file for each write, since a crash would lose a buffer and the
// program might close a descriptor. Returns the part of `text` that was not
// written.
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

// Appends to the shared memory the text that could not be written to the file
// `name`. The text is dropped if there is no room.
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
  // After one failed write, all later text goes to the shared memory too, so
  // that it stays in order.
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
  // A debugger normally stops after the summary, with the report in view. If no
  // summary is printed, it has to stop here.
  if (!common_flags()->print_summary)
    __amdgpu_asan_on_report();
  atomic_store_relaxed(&pid_with_error, internal_getpid());
  if (channel)
    __atomic_fetch_add(&channel->errors, 1, __ATOMIC_RELAXED);
  if (host)
    Report("Report of rank %d on host %s:\n", rank, host);
}

// A bad option or a failed CHECK ends the process without a report, and must
// count as an error all the same.
static void CountFatalError() {
  if (IsThisProcess(pid_with_error))
    return;
  CountError();
  CopyRecord("{\"kind\":\"fatal-error\"}");
}

// This runs early in ASan's start-up, when the C library's shmat and shmctl
// cannot be called yet.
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
