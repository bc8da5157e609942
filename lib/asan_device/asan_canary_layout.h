//===-- asan_canary_layout.h ------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The byte pattern of canaries, and the tasks that the host gives to the kernel
// that fills and compares them.
//
// The pattern counts from 0x90 to 0xae, again and again. Few programs store
// those bytes. Read as a half, float or double they are tiny numbers, so adding
// to one changes it. The period is prime, so shifting an array's elements
// changes the bytes too.
//
//===----------------------------------------------------------------------===//
#ifndef ASAN_CANARY_LAYOUT_H
#define ASAN_CANARY_LAYOUT_H

#include "asan_mailbox.h"

namespace __asan {

constexpr unsigned kCanaryPeriod = 31;

constexpr unsigned char CanaryByte(unsigned phase) {
  return 0x90 + phase % kCanaryPeriod;
}

// The work of one workgroup. The kernel's argument is an array of these.
struct CanaryTask {
  static constexpr unsigned kWorkItems = 64;

  MailboxU64 beg;
  MailboxU32 size;
  unsigned char phase;  // The first byte's position in the pattern.
  bool fills;           // Whether to fill, rather than compare.
  bool differs;         // The kernel sets this.
};

#define ASAN_CANARY_KERNEL __asan_canary_kernel
#define ASAN_CANARY_KERNEL_DESCRIPTOR "__asan_canary_kernel.kd"

}  // namespace __asan

#endif  // ASAN_CANARY_LAYOUT_H
