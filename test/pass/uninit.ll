; What the mode uninit puts around loads and stores.
; SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
; RUN: %opt_bounds %s | FileCheck %s

target triple = "amdgcn-amd-amdhsa"

; CHECK-LABEL: @computes(
; CHECK:       call i64 @__asan_uninit_peek
; CHECK:       load i32, ptr addrspace(1) %from
; CHECK:       call void @__asan_uninit_report
; CHECK:       store i8 15
; CHECK-NEXT:  store i32 %sum
define amdgpu_kernel void @computes(ptr addrspace(1) %to, ptr addrspace(1) %from) #0 {
  %value = load i32, ptr addrspace(1) %from
  %sum = add i32 %value, 1
  store i32 %sum, ptr addrspace(1) %to
  ret void
}

; A struct's copy carries the state along.
; CHECK-LABEL: @copies(
; CHECK:       call i64 @__asan_uninit_peek
; CHECK-NOT:   @__asan_uninit_report
; CHECK:       call void @__asan_uninit_poke
; CHECK-NOT:   @__asan_uninit_report
define amdgpu_kernel void @copies(ptr addrspace(1) %to, ptr addrspace(1) %from) #0 {
  %value = load i64, ptr addrspace(1) %from
  store i64 %value, ptr addrspace(1) %to
  ret void
}

; The optimizer may have taken the sum out of its condition.
; CHECK-LABEL: @chooses(
; CHECK-NOT:   @__asan_uninit_peek
define amdgpu_kernel void @chooses(ptr addrspace(1) %to, ptr addrspace(1) %from, i1 %valid) #0 {
  %value = load i32, ptr addrspace(1) %from
  %sum = add i32 %value, 1
  %chosen = select i1 %valid, i32 %sum, i32 0
  store i32 %chosen, ptr addrspace(1) %to
  ret void
}

; CHECK-LABEL: @callsByPointer(
; CHECK:       call void @__asan_uninit_give_up
; CHECK-NEXT:  call void %function()
define amdgpu_kernel void @callsByPointer(ptr %function) #0 {
  call void %function()
  ret void
}

attributes #0 = { sanitize_address "amdgpu-asan-uninit" }
