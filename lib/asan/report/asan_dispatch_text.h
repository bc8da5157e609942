//===-- asan_dispatch_text.h ------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The part of a report's text that shows a launch's shape and arguments.
//
//===----------------------------------------------------------------------===//
#ifndef ASAN_DISPATCH_TEXT_H
#define ASAN_DISPATCH_TEXT_H

#include "asan/report/asan_dispatch_facts.h"

namespace __asan {

// `number` is the launch's sequence number, or 0 if that is unknown.
void PrintDispatch(const DispatchFacts &dispatch, u64 number);

// Returns false if the argument has no value that can be shown.
bool AppendArgumentValue(const KernelArgument &argument,
                         InternalScopedString *text);

}  // namespace __asan

#endif  // ASAN_DISPATCH_TEXT_H
