// The shared runtime brings no C++ library, yet serves one that is loaded late.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: llvm-readelf --needed-libs %libdir/clang/lib/linux/libclang_rt.asan-x86_64.so | FileCheck %s --check-prefix=NEEDS --implicit-check-not=c++
// NEEDS: libc.so

// RUN: %cxx_asan -shared -fPIC -fsanitize=vptr %s -o %t.so
// RUN: %cxx -shared -fPIC -static-libstdc++ %s -o %t.own-copy.so
// DEFINE: %{call} = %run %python -c 'import ctypes, sys; [ctypes.CDLL(file)[sys.argv[1]]() for file in sys.argv[2:]]'
// RUN: %{call} throwAndCatch %t.own-copy.so %t.so 2>&1 | FileCheck %s --check-prefix=THROW --implicit-check-not={{.}}
// THROW-COUNT-2: caught, with 0 in flight

// RUN: %{call} castWrongly %t.so 2>&1 | FileCheck %s --check-prefix=CAST
// CAST: runtime error: downcast of address {{.*}} which does not point to an object of type 'Derived'
// CAST: object is of type 'Base'

#include <cstdio>
#include <exception>
#include <stdexcept>

// The count goes wrong if one C++ runtime throws and another catches.
extern "C" void throwAndCatch() {
  try {
    throw std::runtime_error("caught");
  } catch (const std::exception &error) {
    std::printf("%s, with %d in flight\n", error.what(),
                std::uncaught_exceptions());
  }
}

struct Base {
  virtual ~Base() = default;
};
struct Derived : Base {};

extern "C" void castWrongly() {
  Base base;
  std::printf("%p\n", static_cast<void *>(static_cast<Derived *>(&base)));
}
