// Compares a declaration that was written by hand with the real one.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <cstddef>
#include <cstdint>

#define SAME_VALUE(ours, theirs)                                               \
  static_assert(uint64_t{ours} == uint64_t{theirs})

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names.
#define SAME_FIELD(Ours, ours, Theirs, theirs)                                 \
  static_assert(offsetof(Ours, ours) == offsetof(Theirs, theirs) &&            \
                sizeof(Ours{}.ours) == sizeof(Theirs{}.theirs))
// NOLINTEND(bugprone-macro-parentheses)
