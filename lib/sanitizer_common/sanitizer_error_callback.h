//===-- sanitizer_error_callback.h ------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Lets ASan count the errors of LeakSanitizer and UBSan, which are part of its
// runtime, and see each report's summary.
//
//===----------------------------------------------------------------------===//

#ifndef SANITIZER_ERROR_CALLBACK_H
#define SANITIZER_ERROR_CALLBACK_H

namespace __sanitizer {

inline void (*error_callback)();
inline void (*summary_callback)(const char *summary);

// LeakSanitizer and UBSan call this for each error that they print.
inline void OnSanitizerError() {
  if (error_callback)
    error_callback();
}

// Each report ends with a SUMMARY line. `summary` is what follows the name of
// the tool there.
inline void OnErrorSummary(const char *summary) {
  if (summary_callback)
    summary_callback(summary);
}

}  // namespace __sanitizer

#endif  // SANITIZER_ERROR_CALLBACK_H
