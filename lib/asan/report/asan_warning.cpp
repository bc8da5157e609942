//===-- asan_warning.cpp --------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Warnings that show stacks. Each is printed once for each place in the
// program.
//
//===----------------------------------------------------------------------===//

#include "asan/report/asan_warning.h"

#include "asan/core/asan_table.h"
#include "sanitizer_common/sanitizer_errno.h"
#include "sanitizer_common/sanitizer_hash.h"
#include "sanitizer_common/sanitizer_signal_deferral.h"
#include "sanitizer_common/sanitizer_stackdepot.h"
#include "sanitizer_common/sanitizer_symbolizer.h"

namespace __asan {

namespace {

struct Seen {
  uptr key;
};

// Preserves errno, because the program continues after a warning. Also defers
// signals, so that no handler waits for the symbolizer's lock while its own
// thread holds it.
class ScopedSymbolizing {
 public:
  ~ScopedSymbolizing() { errno = saved_errno_; }

 private:
  const ScopedSignalDeferral deferral_;
  const int saved_errno_ = errno;
};

}  // namespace

static RecordTable<Seen> seen_stacks, seen_places;

static bool AddIfNew(RecordTable<Seen> *table, uptr key) {
  const TableLock lock(table);
  if (table->Find(key))
    return false;
  table->FindOrAdd(key);
  return true;
}

// Adds the place of the interceptor's caller to the hash. Unrolling and
// inlining give one source line many addresses, so the address is used only if
// there is no line table.
static void AddPlace(const StackTrace &stack, MurMur2Hash64Builder *hash) {
  // The interceptor's caller may be the stub that <<<...>>> goes through.
  constexpr uptr kLastCaller = 2;
  for (uptr i = 1; i < stack.size && i <= kLastCaller; i++) {
    const uptr pc = StackTrace::GetPreviousInstructionPc(stack.trace[i]);
    const SymbolizedStackHolder frames(
        Symbolizer::GetOrInit()->SymbolizePC(pc));
    for (const SymbolizedStack *f = frames.get(); f; f = f->next) {
      const AddressInfo &info = f->info;
      if (info.function && internal_strstr(info.function, "__device_stub__"))
        continue;
      if (info.file && info.line) {
        for (const char *c = info.file; *c; c++) hash->add(*c);
        hash->add(info.line);
        hash->add(info.column);
        return;
      }
      hash->add(pc);
      if (info.function)
        return;
    }
  }
}

bool IsNewWarning(const Warning &warning) {
  MurMur2Hash64Builder stacks, places;
  stacks.add(reinterpret_cast<uptr>(warning.subject));
  places.add(reinterpret_cast<uptr>(warning.subject));
  for (const Warning::Event &event : warning.events)
    stacks.add(event.where.stack_id);
  // Look up the stack ids first, so that a warning in a loop does not run the
  // symbolizer each time.
  if (!AddIfNew(&seen_stacks, stacks.get()))
    return false;
  const ScopedSymbolizing symbolizing;
  for (const Warning::Event &event : warning.events)
    if (event.verb)
      AddPlace(StackDepotGet(event.where.stack_id), &places);
  return AddIfNew(&seen_places, places.get());
}

void PrintWarning(const Warning &warning,
                  const InternalScopedString &headline) {
  const ScopedSymbolizing symbolizing;
  InternalScopedString stacks;
  for (const Warning::Event &event : warning.events) {
    if (!event.verb)
      continue;
    stacks.AppendF("%s by thread T%d here:\n", event.verb,
                   static_cast<int>(event.where.tid));
    StackDepotGet(event.where.stack_id).PrintTo(&stacks);
  }
  // A single write keeps other threads' output from landing inside the warning.
  Report("WARNING: %s: %s\n%s", SanitizerToolName, headline.data(),
         stacks.data());
}

}  // namespace __asan
