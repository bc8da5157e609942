//===-- asan_kernel_compression.h -------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Looks into a bundle of device code that clang has compressed.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_KERNEL_COMPRESSION_H
#define ASAN_KERNEL_COMPRESSION_H

#include "asan/kernel/asan_kernel_elf.h"

namespace __asan {

// Like SummarizeDeviceCode, but takes a compressed bundle too. That needs zlib
// or zstd, as it does for HIP. Without the library the summary is empty.
DeviceCodeSummary DecompressAndSummarize(ByteRange bytes);

}  // namespace __asan

#endif  // ASAN_KERNEL_COMPRESSION_H
