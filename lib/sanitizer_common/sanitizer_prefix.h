//===-- sanitizer_prefix.h --------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Compares the start of a string.
//
//===----------------------------------------------------------------------===//

#ifndef SANITIZER_PREFIX_H
#define SANITIZER_PREFIX_H

namespace __sanitizer {

inline bool HasPrefix(const char *text, const char *prefix) {
  while (*prefix && *text == *prefix) text++, prefix++;
  return !*prefix;
}

}  // namespace __sanitizer

#endif  // SANITIZER_PREFIX_H
