// With AMDGPU_ASAN_BACKEND=OFF, the runtime is a working ASan that knows no HSA.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// REQUIRES: without-backend

// RUN: %cxx -fsanitize=address -resource-dir=%without_backend %s -o %t
// RUN: not %t 2>&1 | FileCheck %s

// RUN: llvm-nm -D %libdir/clang/lib/linux/libclang_rt.asan-x86_64.so | grep ' hsa_init$'
// RUN: llvm-nm %t %without_backend/lib/linux/libclang_rt.asan-x86_64.so > %t.symbols
// RUN: grep __asan_init %t.symbols
// RUN: not grep -E 'hsa_(init|amd)|AmdgpuMemFuncs' %t.symbols

int main(int Argc, char **) {
  char *Block = new char[1];
  // CHECK: AddressSanitizer: heap-buffer-overflow
  // CHECK: in main {{.*}}without-backend.cpp:[[@LINE+1]]
  Block[Argc] = 0;
  delete[] Block;
}
