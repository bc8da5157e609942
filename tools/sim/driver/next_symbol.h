// Finds the C library's definition of a function, past those of the executable,
// of a sanitizer and of the simulator.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef AMDGPU_SIM_DRIVER_NEXT_SYMBOL_H
#define AMDGPU_SIM_DRIVER_NEXT_SYMBOL_H

#include <dlfcn.h>

#include <atomic>

namespace sim {

/// Needs no constructor to have run: other libraries' constructors call us.
template <typename Function> class NextSymbol {
public:
  constexpr explicit NextSymbol(const char *name) : name_(name) {}

  Function *get() {
    Function *function = function_.load(std::memory_order_relaxed);
    if (!function) [[unlikely]] {
      function = reinterpret_cast<Function *>(dlsym(RTLD_NEXT, name_));
      function_.store(function, std::memory_order_relaxed);
    }
    return function;
  }

private:
  const char *name_;
  std::atomic<Function *> function_ = nullptr;
};

} // namespace sim

#endif
