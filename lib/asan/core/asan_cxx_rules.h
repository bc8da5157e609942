//===-- asan_cxx_rules.h ----------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// With allocator_follows_libc, operator new and delete behave as the C++
// library's do. A failure calls the new handler and throws, and an overload
// that the program has not replaced forwards to one that it has replaced.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_CXX_RULES_H
#define ASAN_CXX_RULES_H

#include "asan/asan_allocator.h"

namespace __asan {

// The values of `size` and `alignment` for overloads without those parameters.
constexpr uptr kUnsized = ~uptr{0};
constexpr uptr kUnaligned = 0;

#if SANITIZER_AMDGPU

// Returns a block, throws std::bad_alloc, or returns null to leave the failure
// to ASan.
void *HandleFailedNew(AllocType type, uptr size, uptr alignment, bool nothrow,
                      BufferedStackTrace *stack);

// If this is true, ASan's operators must forward every call to the C++
// library's. Otherwise ASan's delete would get blocks from the program's new,
// and the reverse.
bool ProgramReplacesNewOrDelete();
void *CallLibraryNew(AllocType type, uptr size, uptr alignment, bool nothrow);
void CallLibraryDelete(AllocType type, void *ptr, uptr size, uptr alignment,
                       bool nothrow);

#  define FORWARD_OPERATOR(Name, ...)           \
    if (UNLIKELY(ProgramReplacesNewOrDelete())) \
    return CallLibrary##Name(__VA_ARGS__)

#else

inline void *HandleFailedNew(AllocType, uptr, uptr, bool,
                             BufferedStackTrace *) {
  return nullptr;
}

#  define FORWARD_OPERATOR(Name, ...)

#endif  // SANITIZER_AMDGPU

}  // namespace __asan

#endif  // ASAN_CXX_RULES_H
