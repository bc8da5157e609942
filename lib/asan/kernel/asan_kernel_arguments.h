//===-- asan_kernel_arguments.h ---------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Makes sense of a dispatch packet and of the bytes of a kernel's arguments.
//
//===----------------------------------------------------------------------===//
#ifndef ASAN_KERNEL_ARGUMENTS_H
#define ASAN_KERNEL_ARGUMENTS_H

#include "asan/report/asan_dispatch_facts.h"
#include "asan_device/asan_mailbox.h"

namespace __asan {

// Returns false if the kernel is unknown, or the copy makes no sense.
bool ReadDispatch(uptr descriptor, const DispatchCopy &copy,
                  DispatchFacts *facts);

// Does what a kernel does when it reports, for one that a fault has stopped.
// Its packet and its arguments are then still in place.
bool CopyStoppedDispatch(const NotedAccess &access, DispatchCopy *copy);

}  // namespace __asan

#endif  // ASAN_KERNEL_ARGUMENTS_H
