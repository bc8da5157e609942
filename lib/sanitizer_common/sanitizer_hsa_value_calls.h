//===-- sanitizer_hsa_value_calls.h -----------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The real HSA functions that return no status. A call of one cannot be refused
// after a shutdown, so it has no ScopedHsaCall of its own:
//   real::hsa_signal_store_screlease.Get()(signal, 0);
//
//===----------------------------------------------------------------------===//
#ifndef SANITIZER_HSA_VALUE_CALLS_H
#define SANITIZER_HSA_VALUE_CALLS_H

#include "sanitizer_common/sanitizer_hsa_calls.h"

namespace __sanitizer {

template <class Signature>
struct RealHsaValueFunction {
  const char *name;
  atomic_uintptr_t cache;

  // Null if the library lacks it.
  Signature *Get() {
    return reinterpret_cast<Signature *>(HsaLibrary().Resolve(name, &cache));
  }
};

namespace real {
#define HSA_VALUE_FUNCTION(name, signature) \
  inline RealHsaValueFunction<signature> name = {#name, {}};

HSA_VALUE_FUNCTION(hsa_queue_add_write_index_screlease,
                   u64(const HsaQueue *, u64))
HSA_VALUE_FUNCTION(hsa_signal_store_relaxed, void(HsaHandle, s64))
HSA_VALUE_FUNCTION(hsa_signal_store_release, void(HsaHandle, s64))
HSA_VALUE_FUNCTION(hsa_signal_store_screlease, void(HsaHandle, s64))
HSA_VALUE_FUNCTION(hsa_signal_wait_relaxed, s64(HsaHandle, u32, s64, u64, u32))
HSA_VALUE_FUNCTION(hsa_signal_wait_scacquire,
                   s64(HsaHandle, u32, s64, u64, u32))

#undef HSA_VALUE_FUNCTION
}  // namespace real

}  // namespace __sanitizer

#endif  // SANITIZER_HSA_VALUE_CALLS_H
