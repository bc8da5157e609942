// Kernels for programs of several units. Without HIP's headers they compile
// much faster. -DUNIT names the unit, and -DOTHER the one that it calls into.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#define JOIN(unit, name) unit##name
#define NAME(unit, name) JOIN(unit, name)
#define KERNEL extern "C" __attribute__((global)) void
#define DEVICE __attribute__((device))

struct dim3 {
  unsigned x, y, z;
};
extern "C" int hipLaunchKernel(const void *, dim3, dim3, void **, unsigned long,
                               void *);

static DEVICE volatile int flag;

KERNEL NAME(UNIT, Store)(int *to) { *to = 1; }
KERNEL NAME(UNIT, Flag)(int *) { flag = 1; }
__attribute__((no_sanitize("address"))) KERNEL NAME(UNIT, Exempt)(int *to) {
  *to = 2;
}
KERNEL NAME(UNIT, Ignored)(int *to) { *to = 3; }

// As a call of printf would, this gets any kernel a hostcall buffer.
extern "C" DEVICE unsigned long long __ockl_printf_begin(unsigned long long);
KERNEL NAME(UNIT, Prints)(int *to) {
  *to = flag;
  if (flag < 0)
    __ockl_printf_begin(0);
}

#ifdef OTHER
DEVICE void NAME(OTHER, Helper)(int *to);
DEVICE void NAME(UNIT, Helper)(int *to) { *to = 4; }
KERNEL NAME(UNIT, Calls)(int *to) {
  *static_cast<volatile int *>(to) = 5;
  NAME(OTHER, Helper)(to);
}
#endif
