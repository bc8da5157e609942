; A kernel is marked only if all its pointers come from its arguments or from
; variables.
; SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

; RUN: %opt_bounds %s | FileCheck %s

target triple = "amdgcn-amd-amdhsa"

%View = type { i32, ptr }
%Packed = type <{ i32, ptr }>

define internal void @put(ptr %to) sanitize_address {
  store i8 1, ptr %to
  ret void
}

define internal void @putThrough(ptr %slot) sanitize_address {
  %to = load ptr, ptr %slot
  call void @put(ptr %to)
  ret void
}

define weak void @replaceable(ptr %to) sanitize_address {
  ret void
}

declare void @elsewhere(ptr)

; CHECK: @direct({{.*}} !pcsections ![[YES:[0-9]+]]
define amdgpu_kernel void @direct(ptr %to) sanitize_address {
  call void @put(ptr %to)
  ret void
}

; CHECK: @inStruct({{.*}} !pcsections ![[YES]]
define amdgpu_kernel void @inStruct(ptr addrspace(4) byref(%View) %view) sanitize_address {
  %field = getelementptr %View, ptr addrspace(4) %view, i32 0, i32 1
  %to = load ptr, ptr addrspace(4) %field, align 8
  store i8 1, ptr %to
  ret void
}

; CHECK: @misaligned({{.*}} !pcsections ![[NO:[0-9]+]]
define amdgpu_kernel void @misaligned(ptr addrspace(4) byref(%Packed) %view) sanitize_address {
  %field = getelementptr %Packed, ptr addrspace(4) %view, i32 0, i32 1
  %to = load ptr, ptr addrspace(4) %field, align 4
  store i8 1, ptr %to
  ret void
}

; CHECK: @loadedInCallee({{.*}} !pcsections ![[NO]]
define amdgpu_kernel void @loadedInCallee(ptr %slot) sanitize_address {
  call void @putThrough(ptr %slot)
  ret void
}

; CHECK: @loadedInVector({{.*}} !pcsections ![[NO]]
define amdgpu_kernel void @loadedInVector(ptr %slots) sanitize_address {
  %both = load <2 x ptr>, ptr %slots
  %to = extractelement <2 x ptr> %both, i32 1
  store i8 1, ptr %to
  ret void
}

; CHECK: @exchanged({{.*}} !pcsections ![[NO]]
define amdgpu_kernel void @exchanged(ptr %slot) sanitize_address {
  %to = atomicrmw xchg ptr %slot, ptr null monotonic
  store i8 1, ptr %to
  ret void
}

; CHECK: @fromNumber({{.*}} !pcsections ![[NO]]
define amdgpu_kernel void @fromNumber(i64 %number) sanitize_address {
  %to = inttoptr i64 %number to ptr
  store i8 1, ptr %to
  ret void
}

; CHECK: @callsOtherUnit({{.*}} !pcsections ![[NO]]
define amdgpu_kernel void @callsOtherUnit(ptr %to) sanitize_address {
  call void @elsewhere(ptr %to)
  ret void
}

; CHECK: @callsWeak({{.*}} !pcsections ![[NO]]
define amdgpu_kernel void @callsWeak(ptr %to) sanitize_address {
  call void @replaceable(ptr %to)
  ret void
}

; CHECK: @callsByPointer({{.*}} !pcsections ![[NO]]
define amdgpu_kernel void @callsByPointer(ptr %function) sanitize_address {
  call void %function()
  ret void
}

; CHECK-DAG: ![[YES]] = !{!"asan_kernels", ![[MARKED:[0-9]+]]}
; CHECK-DAG: ![[MARKED]] = !{i32 1, i32 2}
; CHECK-DAG: ![[NO]] = !{!"asan_kernels", ![[UNMARKED:[0-9]+]]}
; CHECK-DAG: ![[UNMARKED]] = !{i32 1, i32 0}
