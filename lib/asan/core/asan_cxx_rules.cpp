//===-- asan_cxx_rules.cpp ------------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Makes operator new and delete behave as the C++ library's do, for
// allocator_follows_libc. The ASan runtime can neither throw nor catch, so it
// has the program's C++ library do both. Exceptions pass through these
// functions, which therefore hold no lock.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_cxx_rules.h"

#include "asan/core/asan_libc_rules.h"
#include "sanitizer_common/sanitizer_atomic.h"
#include "sanitizer_common/sanitizer_elf_module.h"

namespace __asan {
namespace {

// Each overload, or form, of operator new and delete is a set of these bits.
enum : u8 {
  kDelete = 1,
  kArray = 2,
  kSized = 4,
  kAligned = 8,
  kNothrow = 16,
  kFormCount = 32,
};

enum Replacement : u8 { kNotKnown, kNotReplaced, kReplaced };

constexpr char kGetNewHandler[] = "_ZSt15get_new_handlerv";
constexpr char kThrowBadAlloc[] = "_ZSt17__throw_bad_allocv";

atomic_uint8_t replacement;
// Filled once `replacement` is kReplaced.
atomic_uintptr_t library_operators[kFormCount];

u8 FormOf(AllocType type, uptr alignment, bool nothrow) {
  return (type == FROM_NEW_BR ? kArray : 0) |
         (alignment != kUnaligned ? kAligned : 0) | (nothrow ? kNothrow : 0);
}

bool IsStandardForm(u8 form) {
  return !(form & kSized) || ((form & kDelete) && !(form & kNothrow));
}

uptr FindOperator(const ElfModule &module, u8 form) {
  constexpr const char *kStems[] = {"_Znwm", "_ZdlPv", "_Znam", "_ZdaPv"};
  char name[64];
  internal_snprintf(name, sizeof(name), "%s%s%s%s",
                    kStems[form & (kDelete | kArray)], form & kSized ? "m" : "",
                    form & kAligned ? "St11align_val_t" : "",
                    form & kNothrow ? "RKSt9nothrow_t" : "");
  return module.FindExport(name);
}

bool IsOurs(const ElfModule &module) {
  return module.Contains(reinterpret_cast<uptr>(&IsOurs));
}

uptr FindLibraryOperator(u8 form) {
  uptr function = 0;
  ElfModule::FindIf([&](const ElfModule &module) {
    if (*module.path() && !IsOurs(module) && module.FindExport(kGetNewHandler))
      function = FindOperator(module, form);
    return function != 0;
  });
  return function;
}

// Only a module that was loaded before ASan's can override one of its
// operators.
bool IsReplaced(u8 form) {
  bool replaced = false;
  ElfModule::FindIf([&](const ElfModule &module) {
    return IsOurs(module) || (replaced = FindOperator(module, form) != 0);
  });
  return replaced;
}

Replacement FindReplacement() {
  if (!AllocatorFollowsLibc())
    return kNotReplaced;
  bool replaced = false;
  for (u8 form = 0; form < kFormCount; form++)
    replaced |= IsStandardForm(form) && IsReplaced(form);
  if (!replaced)
    return kNotReplaced;
  for (u8 form = 0; form < kFormCount; form++) {
    if (!IsStandardForm(form))
      continue;
    const uptr function = FindLibraryOperator(form);
    if (!function)
      return kNotReplaced;
    atomic_store_relaxed(&library_operators[form], function);
  }
  return kReplaced;
}

// Every parameter of every form is passed as one word, and a function ignores
// the words that it has no parameter for.
void *Call(uptr function, uptr first, uptr size, uptr alignment) {
  static const char nothrow_tag = 0;
  const uptr tag = reinterpret_cast<uptr>(&nothrow_tag);
  const auto call = reinterpret_cast<void *(*)(uptr, uptr, uptr)>(function);
  if (size != kUnsized)
    return call(first, size, alignment);
  return call(first, alignment != kUnaligned ? alignment : tag, tag);
}

using NewHandler = void (*)();

NewHandler GetNewHandler() {
  const uptr get = FindInCxxRuntime(kGetNewHandler, nullptr);
  return get ? reinterpret_cast<NewHandler (*)()>(get)() : nullptr;
}

}  // namespace

void *HandleFailedNew(AllocType type, uptr size, uptr alignment, bool nothrow,
                      BufferedStackTrace *stack) {
  if (!AllocatorFollowsLibc())
    return nullptr;
  if (nothrow) {
    // The new handler may throw, and we cannot catch. The C++ library's nothrow
    // form calls our throwing form, and catches the exception.
    const uptr function =
        GetNewHandler() ? FindLibraryOperator(FormOf(type, alignment, true))
                        : 0;
    return function ? Call(function, size, kUnsized, alignment) : nullptr;
  }
  while (const NewHandler handler = GetNewHandler()) {
    handler();
    if (void *block = asan_memalign(alignment, size, stack, type))
      return block;
  }
  if (const uptr throw_bad_alloc = FindInCxxRuntime(kThrowBadAlloc, nullptr))
    reinterpret_cast<void (*)()>(throw_bad_alloc)();
  return nullptr;
}

bool ProgramReplacesNewOrDelete() {
  u8 known = atomic_load(&replacement, memory_order_acquire);
  if (UNLIKELY(known == kNotKnown)) {
    // Threads that race here all compute the same result.
    known = FindReplacement();
    atomic_store(&replacement, known, memory_order_release);
  }
  return known == kReplaced;
}

void *CallLibraryNew(AllocType type, uptr size, uptr alignment, bool nothrow) {
  const u8 form = FormOf(type, alignment, nothrow);
  return Call(atomic_load_relaxed(&library_operators[form]), size, kUnsized,
              alignment);
}

void CallLibraryDelete(AllocType type, void *ptr, uptr size, uptr alignment,
                       bool nothrow) {
  const u8 form = FormOf(type, alignment, nothrow) | kDelete |
                  (size != kUnsized ? kSized : 0);
  Call(atomic_load_relaxed(&library_operators[form]),
       reinterpret_cast<uptr>(ptr), size, alignment);
}

}  // namespace __asan
