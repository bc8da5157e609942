//===-- asan_hip_library.h --------------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Finds the HIP runtime and its real functions.
//
//===----------------------------------------------------------------------===//

#ifndef ASAN_HIP_LIBRARY_H
#define ASAN_HIP_LIBRARY_H

#include "asan/core/asan_hip_types.h"
#include "sanitizer_common/sanitizer_lazy_library.h"

namespace __asan {

LazyLibrary &HipLibrary();

// HIP gives each name one symbol version and renames a function whose ABI
// changes. So an unversioned interceptor serves every caller, and forwards to
// the default version.
template <class Signature>
struct RealHipFunction;

template <class Result, class... Parameters>
struct RealHipFunction<Result(Parameters...)> {
  using Target = Result (*)(Parameters...);

  const char *name;
  atomic_uintptr_t cache;

  // Null if the loaded version lacks the function.
  Target Resolve() {
    return reinterpret_cast<Target>(HipLibrary().Resolve(name, &cache));
  }

  Result operator()(Parameters... arguments) {
    if (const Target target = Resolve())
      return target(arguments...);
    if constexpr (__is_same(Result, HipError))
      return kHipNotSupported;
    else
      return Result();
  }
};

}  // namespace __asan

#endif  // ASAN_HIP_LIBRARY_H
