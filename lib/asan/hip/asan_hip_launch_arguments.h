//===-- asan_hip_launch_arguments.h -----------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Reads the arguments of a launch, to find the pointers among them.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_LAUNCH_ARGUMENTS_H
#define ASAN_HIP_LAUNCH_ARGUMENTS_H

#include "asan/core/asan_hip_types.h"
#include "asan/kernel/asan_kernel_reach.h"

namespace __asan {

// What a launch call is given, as far as it is known.
struct LaunchArguments {
  void **args = nullptr;
  void **extra = nullptr;
  const void *start_event = nullptr;
  const void *stop_event = nullptr;
};

template <class Visitor>
void ForEachWord(const void *bytes, uptr size, Visitor visit) {
  for (uptr offset = 0; offset + sizeof(uptr) <= size; offset += sizeof(uptr)) {
    uptr word;
    __builtin_memcpy(&word, static_cast<const char *>(bytes) + offset,
                     sizeof(word));
    visit(word);
  }
}

// Visits each word that may be a pointer, also inside structs. Returns false if
// the arguments are unknown. `name` may be null.
template <class Visitor>
bool ForEachArgumentWord(const char *name, const LaunchArguments &arguments,
                         Visitor visit) {
  UNINITIALIZED KernelSignature signature;
  if (!name || !FindKernelSignature(name, &signature))
    return false;
  if (arguments.args || !signature.count) {
    for (uptr i = 0; i < signature.count; i++)
      if (arguments.args[i])
        ForEachWord(arguments.args[i], signature.sizes[i], visit);
    return true;
  }
  // HIP ignores the size that comes with this buffer, so it may be wrong.
  const auto *extra = reinterpret_cast<const uptr *>(arguments.extra);
  if (!extra || extra[0] != kHipLaunchBuffer || !extra[1])
    return false;
  ForEachWord(arguments.extra[1], signature.packed_size, visit);
  return true;
}

}  // namespace __asan

#endif  // ASAN_HIP_LAUNCH_ARGUMENTS_H
