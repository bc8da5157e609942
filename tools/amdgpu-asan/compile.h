// Runs clang with the checks on.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef AMDGPU_ASAN_COMPILE_H
#define AMDGPU_ASAN_COMPILE_H

#include "process.h"

#include <cstdint>

namespace amdgpu_asan {

enum class Driver : std::uint8_t { C, Cxx };

enum class Targets : std::uint8_t {
  AsGiven,
  /// With :xnack+, if the checks need it. Build systems drop that feature.
  MadeCheckable,
};

[[noreturn]] void compile(Driver Mode, Targets Policy, Arguments Args);

} // namespace amdgpu_asan

#endif // AMDGPU_ASAN_COMPILE_H
