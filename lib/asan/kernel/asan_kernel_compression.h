//===-- asan_kernel_compression.h -------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Decompresses a bundle of device code that clang has compressed, to see
// whether the code is instrumented.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_KERNEL_COMPRESSION_H
#define ASAN_KERNEL_COMPRESSION_H

#include "asan/kernel/asan_kernel_elf.h"

namespace __asan {

// Like SummarizeDeviceCode, but also takes a compressed bundle. Decompressing
// needs zlib or zstd, which HIP needs too. Without the library the summary is
// empty.
DeviceCodeSummary DecompressAndSummarize(ByteRange bytes);

}  // namespace __asan

#endif  // ASAN_KERNEL_COMPRESSION_H
