// Another tool's wrapper of hsa_init, which finds the next one in the usual way.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include <cstdio>
#include <dlfcn.h>

extern "C" int hsa_init() {
  std::puts("interposer saw hsa_init");
  return reinterpret_cast<int (*)()>(dlsym(RTLD_NEXT, "hsa_init"))();
}

extern "C" int shadowed() { return 1; }

extern "C" int nextShadowed() {
  return reinterpret_cast<int (*)()>(dlsym(RTLD_NEXT, "shadowed"))();
}
