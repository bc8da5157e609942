//===-- sanitizer_flag_number.h ---------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reads the value of a numeric flag.
//
//===----------------------------------------------------------------------===//

#ifndef SANITIZER_FLAG_NUMBER_H
#define SANITIZER_FLAG_NUMBER_H

#include "sanitizer_common/sanitizer_common.h"

namespace __sanitizer {

// Fails unless all of `text` is a decimal number that fits a T.
template <class T>
bool ParseNumber(const char *text, T *result) {
  while (IsSpace(*text)) text++;
  const int sign = *text == '-' ? -1 : 1;
  if (*text == '-' || *text == '+')
    text++;
  T number = 0;
  do {
    if (!IsDigit(*text) || __builtin_mul_overflow(number, 10, &number) ||
        __builtin_add_overflow(number, sign * (*text - '0'), &number))
      return false;
  } while (*++text);
  *result = number;
  return true;
}

}  // namespace __sanitizer

#endif  // SANITIZER_FLAG_NUMBER_H
