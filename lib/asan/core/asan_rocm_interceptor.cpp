//===-- asan_rocm_interceptor.cpp -----------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Finds an interceptor of a ROCm function by its name, for dlsym. The linker
// gathers the table of interceptors in one section.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_rocm_interceptor.h"

namespace __asan {

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names.
extern "C" __attribute__((visibility("hidden")))
const RocmInterceptor __start_asan_rocm_interceptors[],
    __stop_asan_rocm_interceptors[];
// NOLINTEND(bugprone-reserved-identifier)

const RocmInterceptor *FindRocmInterceptor(const char *name) {
  for (const RocmInterceptor *interceptor = __start_asan_rocm_interceptors;
       name && interceptor != __stop_asan_rocm_interceptors; interceptor++)
    if (!internal_strcmp(interceptor->name, name))
      return interceptor;
  return nullptr;
}

}  // namespace __asan
