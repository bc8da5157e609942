//===-- asan_kernel_mailbox.h -----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The host's end of the mailbox that kernels report into.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_KERNEL_MAILBOX_H
#define ASAN_KERNEL_MAILBOX_H

#include "asan/asan_internal.h"
#include "asan_device/asan_mailbox.h"

namespace __asan {

// Prints what kernels have reported so far, and does not return if one of the
// reports is fatal. Call it after every synchronizing call, with no lock held.
// It calls no runtime, and costs two loads when there is nothing to print.
void ReportPendingKernelErrors();

// From now on a thread watches it.
KernelMailbox *GetOrCreateMailbox();

// The same, but returns its address on the GPUs, or 0 if they cannot reach it.
uptr OpenKernelMailbox();

// Before the HSA runtime shuts down.
void CloseKernelMailbox();

// After it has, with or without warning.
void ForgetKernelMailboxPin();

// The child has no GPU and no watcher, and may lack the mailbox's pages.
void ForgetKernelMailboxInChild();

// The last access to the page that a check could not vouch for.
bool FindNotedAccess(uptr page, NotedAccess *found);

// Lets code that is loaded there later have reports of its own.
void ForgetErrorSites(uptr beg, uptr size);

}  // namespace __asan

#endif  // ASAN_KERNEL_MAILBOX_H
