//===-- asan_kernel_arguments.h ---------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Decodes a dispatch packet and the bytes of a kernel's arguments, for a
// report.
//
//===----------------------------------------------------------------------===//
#ifndef ASAN_KERNEL_ARGUMENTS_H
#define ASAN_KERNEL_ARGUMENTS_H

#include "asan/report/asan_dispatch_facts.h"
#include "asan_device/asan_mailbox.h"

namespace __asan {

// Returns false if the kernel is unknown or not instrumented, or if the copied
// packet is invalid.
bool ReadDispatch(uptr descriptor, const DispatchCopy &copy,
                  DispatchFacts *facts);

// Copies the packet and the arguments of a kernel that a GPU fault has stopped.
// Such a kernel cannot copy them itself, as it does for other reports, but they
// are still in place.
bool CopyStoppedDispatch(const NotedAccess &access, DispatchCopy *copy);

}  // namespace __asan

#endif  // ASAN_KERNEL_ARGUMENTS_H
