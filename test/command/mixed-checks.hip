// Objects with bounds checks and with shadow checks make one program, in which
// each kind reports.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// UNSUPPORTED: rocm-6.3

// DEFINE: %{rdc} =
// DEFINE: %{test} = \
// DEFINE:   %hip_asan -O1 -nogpuinc %{rdc} -c %s -DKERNEL=withBounds -o %t.bounds.o && \
// DEFINE:   %hip_asan -O1 -nogpuinc %{rdc} -c %s -DKERNEL=withShadow --checks=shadow -o %t.shadow.o && \
// DEFINE:   grep -q __asan_bounds %t.bounds.o && not grep -q __asan_bounds %t.shadow.o && \
// DEFINE:   %hip_asan %{rdc} --hip-link %t.main.o %t.bounds.o %t.shadow.o -o %t %link_hip && \
// DEFINE:   not %run %t 2>&1 | FileCheck %s -DNAME=withBounds && \
// DEFINE:   not %run %t shadow 2>&1 | FileCheck %s -DNAME=withShadow
// RUN: %cxx_asan -x c++ -c %s -D__HIP_PLATFORM_AMD__ -o %t.main.o
// RUN: %{test}
// REDEFINE: %{rdc} = -fgpu-rdc
// RUN: %{test}

// CHECK-NOT: WARNING
// CHECK:     ERROR: AddressSanitizer: heap-buffer-overflow on amdgpu
// CHECK:     #0 {{.*}} in [[NAME]]
// CHECK:     0 bytes after 4-byte region

#ifdef KERNEL
// Without HIP's headers this compiles much faster.
struct dim3 {
  unsigned x, y, z;
};
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long,
                               void *);
extern "C" __attribute__((global)) void KERNEL(int *to, int at) { to[at] = 1; }
#else
#include <hip/hip_runtime_api.h>

// To the host, a kernel's name stands for its handle.
extern "C" const char withBounds[], withShadow[];

static bool store(const void *kernel, int *to, int at) {
  void *arguments[] = {static_cast<void *>(&to), &at};
  return hipLaunchKernel(kernel, 1, 1, arguments, 0, nullptr) == hipSuccess &&
         hipDeviceSynchronize() == hipSuccess;
}

int main(int argc, char **) {
  int *block = nullptr;
  return hipMalloc(&block, sizeof(int)) != hipSuccess ||
         !store(withBounds, block, 0) || !store(withShadow, block, 0) ||
         !store(argc > 1 ? withShadow : withBounds, block, 1);
}
#endif
