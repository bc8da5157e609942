//===-- asan_kernel_metadata.h ----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reads the layout of kernels' arguments from the MessagePack in a code
// object's note. No byte of the input is trusted.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_KERNEL_METADATA_H
#define ASAN_KERNEL_METADATA_H

#include "asan/kernel/asan_kernel_elf.h"

namespace __asan {

// The arguments that a launch passes, without the hidden ones.
struct KernelSignature {
  static constexpr uptr kCapacity = 256;

  uptr count;        // More than kCapacity if they do not fit.
  uptr packed_size;  // Up to the end of the last argument.
  u32 sizes[kCapacity];
  u32 offsets[kCapacity];
  bool is_pointer[kCapacity];
  bool has_hostcall_buffer;  // Among the hidden arguments.
};

using SignatureVisitor = void (*)(ByteRange name,
                                  const KernelSignature &signature,
                                  void *context);
void ForEachKernelSignature(const CodeObjectFile &file, SignatureVisitor visit,
                            void *context = nullptr);

}  // namespace __asan

#endif  // ASAN_KERNEL_METADATA_H
