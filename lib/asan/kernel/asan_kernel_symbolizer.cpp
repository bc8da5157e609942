//===-- asan_kernel_symbolizer.cpp ----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Hands code objects to llvm-symbolizer, which wants files, through memfds.
// ASan's own symbolizer only takes addresses in the loader's modules, so this
// runs a second one. That also keeps the host's frames safe from a code object
// that crashes it.
//
//===----------------------------------------------------------------------===//

#include "asan/kernel/asan_kernel_symbolizer.h"

#include <sys/mman.h>
#include <sys/sendfile.h>

#include "asan/kernel/asan_kernel_code_objects.h"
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
  // addr2line knows no GPU.
  if (!internal_strstr(StripModuleName(path), "llvm-symbolizer"))
    return nullptr;
  static char expanded[kMaxPathLength];
  SubstituteForFlagValue(path, expanded, sizeof(expanded));
  return expanded;
}

static const char *AskSymbolizer(const char *command) {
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
  // It has died, and another write to it would raise SIGPIPE.
  process = nullptr;
  return nullptr;
}

// The kernel copies, so a wrong range is an error and not a fault.
static bool CopyInto(fd_t copy, const CodeObjectSource &source) {
  for (u64 done = 0; done < source.size;) {
    off_t offset = source.offset + done;
    const sptr copied =
        source.file == kInvalidFd
            ? internal_write(copy, reinterpret_cast<const void *>(offset),
                             source.size - done)
            : sendfile(copy, source.file, &offset, source.size - done);
    if (copied <= 0)
      return false;
    done += copied;
  }
  return true;
}

// The symbolizer remembers files by their paths, and descriptors are reused. So
// the path spells `serial`, in components that lead nowhere.
static void AppendPath(InternalScopedString *text, fd_t file, u64 serial) {
  text->AppendF("/proc/%zu/fd/", internal_getpid());
  for (; serial; serial /= 2) text->Append(serial % 2 ? "./" : "/");
  text->AppendF("%d", file);
}

// The bounds pass has renamed the functions that take its hidden argument.
static void RestoreName(char *function) {
  const char *const suffixes[] = {" (.framed)", ".framed"};
  for (const char *suffix : suffixes)
    if (char *found = function ? internal_strstr(function, suffix) : nullptr)
      *found = '\0';
}

static void Symbolize(const CodeObjectSource &source, u64 serial,
                      const char *name, SymbolizedStack *frames) {
  const uptr offset = frames->info.address - source.load_bias;
  frames->info.FillModuleInfo(name, offset, kModuleArchUnknown);
  if (!common_flags()->symbolize || !source.size)
    return;
  const fd_t copy = memfd_create("amdgpu code object", MFD_CLOEXEC);
  if (copy == kInvalidFd)
    return;
  if (CopyInto(copy, source)) {
    InternalScopedString command;
    command.Append("CODE ");
    AppendPath(&command, copy, serial);
    command.AppendF(" 0x%zx\n", offset);
    if (const char *answer = AskSymbolizer(command.data()))
      ParseSymbolizePCOutput(answer, frames);
  }
  internal_close(copy);
  for (; frames; frames = frames->next) RestoreName(frames->info.function);
}

static SymbolizedStack *SymbolizeKernelPc(uptr pc,
                                          const CodeObjectSource *source) {
  // Ours have the even serials.
  static u64 foreign_serial = 1;
  SymbolizedStack *frames = SymbolizedStack::New(pc);
  const CodeObjectRef object(pc);
  if (object && object->is_instrumented) {
    static constexpr char kScheme[] = "file://";
    const char *name = object->uri.data();
    if (!internal_strncmp(name, kScheme, sizeof(kScheme) - 1))
      name += sizeof(kScheme) - 1;
    Symbolize({kInvalidFd, reinterpret_cast<uptr>(object->image.data()),
               object->image.size(), object->place.load_bias},
              2 * object->serial, name, frames);
  } else if (source) {
    Symbolize(*source, foreign_serial += 2, "amdgpu code object", frames);
  }
  return frames;
}

SymbolizedStack *SymbolizeKernelStack(const uptr *return_addresses, uptr count,
                                      const CodeObjectSource *source) {
  // The symbolizer's process serves one thread at a time.
  static Mutex mutex;
  const Lock lock(&mutex);
  SymbolizedStack *first = nullptr, **end = &first;
  for (uptr i = 0; i < count; i++) {
    *end = SymbolizeKernelPc(CallBefore(return_addresses[i]), source);
    while (*end) end = &(*end)->next;
  }
  return first;
}

}  // namespace __asan
