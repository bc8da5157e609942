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

// Creating the mailbox also starts a thread that polls it.
KernelMailbox *GetOrCreateMailbox();

// Also pins the mailbox. Returns its address on the GPUs, or 0 if they cannot
// reach it.
uptr OpenKernelMailbox();

// Call this before the HSA runtime shuts down.
void CloseKernelMailbox();

// Call this after the runtime has shut down, even if CloseKernelMailbox was not
// called.
void ForgetKernelMailboxPin();

// A forked child has no GPU and no polling thread, and may lack the mailbox's
// pages.
void ForgetKernelMailboxInChild();

// Bounds checks note the accesses that they cannot prove valid. This finds the
// last such access to the page.
bool FindNotedAccess(uptr page, NotedAccess *found);

// Forgets the errors that were reported in a range of code, so that code which
// is loaded there later can report its own.
void ForgetErrorSites(uptr beg, uptr size);

}  // namespace __asan

#endif  // ASAN_KERNEL_MAILBOX_H
