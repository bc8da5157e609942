//===-- asan_kernel_symbolizer.cpp ----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Hands code objects to llvm-symbolizer, and reads its answers.
//
//===----------------------------------------------------------------------===//

#include "asan/kernel/asan_kernel_symbolizer.h"

#include <sys/sendfile.h>

#include "asan/kernel/asan_kernel_code_objects.h"
#include "asan/kernel/asan_kernel_names.h"
#include "asan/report/asan_file_symbolizer.h"
#include "sanitizer_common/sanitizer_posix.h"
#include "sanitizer_common/sanitizer_symbolizer_internal.h"

namespace __asan {

// A system call does the copying, so a wrong range gives an error, not a crash.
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

// Removes the suffix that our compiler pass adds to the functions that take its
// hidden argument, or that the linker adds to some others. A demangled name has
// the suffix in parentheses.
static void RestoreName(char *function) {
  const char *const suffixes[] = {" (.", ".framed"};
  for (const char *suffix : suffixes)
    if (char *found = function ? internal_strstr(function, suffix) : nullptr)
      *found = '\0';
}

// `serial` is that of a registered code object, or 0.
static bool Ask(const CodeObjectSource &source, u64 serial, const char *command,
                uptr addr, InternalScopedString *answer) {
  const FileForSymbolizer file(serial);
  return source.size && file.descriptor() != kInvalidFd &&
         CopyInto(file.descriptor(), source) &&
         file.Ask(command, addr - source.load_bias, answer);
}

static CodeObjectSource SourceOf(const CodeObject &object) {
  return {kInvalidFd, reinterpret_cast<uptr>(object.image.data()),
          object.image.size(), object.place.load_bias};
}

static void Symbolize(const CodeObjectSource &source, u64 serial,
                      const char *name, SymbolizedStack *frames) {
  const uptr pc = frames->info.address;
  frames->info.FillModuleInfo(name, pc - source.load_bias, kModuleArchUnknown);
  InternalScopedString answer;
  if (Ask(source, serial, "CODE", pc, &answer))
    ParseSymbolizePCOutput(answer.data(), frames);
  for (; frames; frames = frames->next) RestoreName(frames->info.function);
}

static SymbolizedStack *SymbolizeKernelPc(uptr pc,
                                          const CodeObjectSource *source) {
  SymbolizedStack *frames = SymbolizedStack::New(pc);
  const CodeObjectRef object(pc);
  if (object && object->is_instrumented) {
    static constexpr char kScheme[] = "file://";
    const char *name = object->uri.data();
    if (!internal_strncmp(name, kScheme, sizeof(kScheme) - 1))
      name += sizeof(kScheme) - 1;
    Symbolize(SourceOf(*object), object->serial, name, frames);
  } else if (source) {
    Symbolize(*source, 0, "amdgpu code object", frames);
  }
  return frames;
}

SymbolizedStack *SymbolizeKernelStack(const uptr *return_addresses, uptr count,
                                      const CodeObjectSource *source) {
  SymbolizedStack *first = nullptr, **end = &first;
  for (uptr i = 0; i < count; i++) {
    *end = SymbolizeKernelPc(CallBefore(return_addresses[i]), source);
    while (*end) end = &(*end)->next;
  }
  return first;
}

static uptr NumberAfter(const char *separator) {
  return separator ? internal_simple_strtoll(separator + 1, nullptr, 10) : 0;
}

// The answer has four lines for each variable: its function, its name,
// "FILE:LINE", and "OFFSET SIZE TAG". Those of inlined functions come last.
void ListVariablesOfFunction(const CodeObject &object, uptr entry,
                             InternalMmapVector<FunctionVariable> *variables) {
  InternalScopedString answer;
  if (!Ask(SourceOf(object), object.serial, "FRAME", entry, &answer))
    return;
  InternalMmapVector<const char *> lines;
  for (char *rest = answer.data(), *end; (end = internal_strchr(rest, '\n'));
       rest = end + 1) {
    *end = '\0';
    lines.push_back(rest);
  }
  for (uptr i = 0;
       i + 4 <= lines.size() && !internal_strcmp(lines[i], lines[0]); i += 4)
    variables->push_back(
        {*lines[i + 1] == '?' ? nullptr : InternName(lines[i + 1]),
         NumberAfter(internal_strrchr(lines[i + 2], ':')),
         NumberAfter(internal_strchr(lines[i + 3], ' '))});
}

}  // namespace __asan
