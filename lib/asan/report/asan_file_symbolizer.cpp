//===-- asan_file_symbolizer.cpp ------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Runs a second llvm-symbolizer process, which opens our in-memory files, such
// as GPU code objects, through /proc.
//
//===----------------------------------------------------------------------===//
#include "asan/report/asan_file_symbolizer.h"

#include <sys/mman.h>

#include "sanitizer_common/sanitizer_placement_new.h"
#include "sanitizer_common/sanitizer_posix.h"
#include "sanitizer_common/sanitizer_symbolizer_internal.h"

namespace __asan {
namespace {

class CodeObjectSymbolizer final : public SymbolizerProcess {
 public:
  using SymbolizerProcess::SymbolizerProcess;

 private:
  bool ReachedEndOfOutput(const char *buffer, uptr length) const override {
    return length >= 2 && buffer[length - 1] == '\n' &&
           buffer[length - 2] == '\n';
  }

  void GetArgV(const char *path, const char *(&argv)[kArgVMax]) const override {
    argv[0] = path;
    argv[1] = common_flags()->demangle ? "--demangle" : "--no-demangle";
    argv[2] =
        common_flags()->symbolize_inline_frames ? "--inlines" : "--no-inlines";
    argv[3] = nullptr;
  }
};

}  // namespace

static const char *FindSymbolizer() {
  const char *path = common_flags()->external_symbolizer_path;
  if (!path)
    return FindPathToBinary("llvm-symbolizer");
  // The user may have chosen addr2line, which cannot read GPU code.
  if (!internal_strstr(StripModuleName(path), "llvm-symbolizer"))
    return nullptr;
  static char expanded[kMaxPathLength];
  SubstituteForFlagValue(path, expanded, sizeof(expanded));
  return expanded;
}

static const char *Send(const char *command) {
  constexpr u32 kMostStarts = 4;
  static u32 starts;
  static CodeObjectSymbolizer *process;
  if (!process && starts < kMostStarts) {
    starts++;
    if (const char *path = FindSymbolizer())
      process = new (GetGlobalLowLevelAllocator()) CodeObjectSymbolizer(path);
  }
  const char *answer = process ? process->SendCommand(command) : nullptr;
  if (!answer || internal_strstr(answer, "\n\n"))
    return answer;
  // An unfinished answer means that the process has died. Another write to it
  // would raise SIGPIPE.
  process = nullptr;
  return nullptr;
}

// The symbolizer caches files by their paths, but descriptor numbers are
// reused. To make the path unique, each bit of `serial` adds "./" or "/" to it,
// neither of which changes the file that it names.
static void AppendPath(InternalScopedString *text, fd_t file, u64 serial) {
  text->AppendF("/proc/%zu/fd/", internal_getpid());
  for (; serial; serial /= 2) text->Append(serial % 2 ? "./" : "/");
  text->AppendF("%d", file);
}

// A caller's serial maps to an even number. A file without one gets a new odd
// number.
static u64 SerialOfFile(u64 serial) {
  static atomic_uint64_t last;
  return serial ? 2 * serial
                : 2 * atomic_fetch_add(&last, 1, memory_order_relaxed) + 1;
}

FileForSymbolizer::FileForSymbolizer(u64 serial)
    : serial_(SerialOfFile(serial)),
      descriptor_(common_flags()->symbolize
                      ? memfd_create("amdgpu code object", MFD_CLOEXEC)
                      : kInvalidFd) {}

FileForSymbolizer::~FileForSymbolizer() {
  if (descriptor_ != kInvalidFd)
    internal_close(descriptor_);
}

bool FileForSymbolizer::Ask(const char *command, uptr offset,
                            InternalScopedString *answer) const {
  InternalScopedString line;
  line.AppendF("%s ", command);
  AppendPath(&line, descriptor_, serial_);
  line.AppendF(" 0x%zx\n", offset);
  // The symbolizer process serves one thread at a time.
  static Mutex mutex;
  const Lock lock(&mutex);
  const char *text = Send(line.data());
  if (text)
    answer->Append(text);
  return text;
}

}  // namespace __asan
