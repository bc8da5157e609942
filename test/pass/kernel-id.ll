; A function that uses dynamic shared memory is told which kernel called it.
; SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

; RUN: opt -load-pass-plugin %libdir/pass/19/asan_pass.so -passes='default<O2>' -mcpu=gfx90a %s \
; RUN:   | llc -mcpu=gfx90a | FileCheck %s

target triple = "amdgcn-amd-amdhsa"

@dynamic = external addrspace(3) global [0 x i32]

define internal i32 @read(i32 %index) noinline sanitize_address {
  %element = getelementptr i32, ptr addrspace(3) @dynamic, i32 %index
  %value = load i32, ptr addrspace(3) %element
  ret i32 %value
}

; CHECK-LABEL: kernel:
; CHECK: s_mov_b32 s15, 0
; CHECK: s_swappc_b64
define amdgpu_kernel void @kernel(ptr addrspace(1) %result, i32 %index) sanitize_address {
  %value = call i32 @read(i32 %index)
  store i32 %value, ptr addrspace(1) %result
  ret void
}
