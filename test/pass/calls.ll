; What a function passes on to those that it calls, and what the host is told.
; SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
; RUN: %opt_bounds %s | FileCheck %s

target triple = "amdgcn-amd-amdhsa"

; CHECK-DAG: @table = protected addrspace(1) global <{ [3 x i32], [52 x i8] }>
; CHECK-DAG: internal {{.*}} @table, i64 12, i64 64, {{.*}} section "asan_globals"
; CHECK-DAG: @__asan_bounds_control_v1 = weak protected addrspace(4) externally_initialized global
; CHECK-DAG: @__asan_kernel_control_v1 = weak protected
@table = protected addrspace(1) global [3 x i32] zeroinitializer

; Only the array whose address leaves the kernel is listed.
; CHECK-LABEL: define amdgpu_kernel void @caller(
; CHECK:       %asan.frame = alloca [40 x i8]
; CHECK:       store i64 ptrtoint ({{.*}}@__asan_variable.tpassed
; CHECK:       [[HEAD:%.*]] = ptrtoint ptr addrspace(5) %asan.frame
; CHECK:       call void @local(ptr %flat, i32 [[HEAD]])
; CHECK-NEXT:  call void @exported.framed(i32 [[HEAD]])
; CHECK-NEXT:  call void @elsewhere.framed(i32 [[HEAD]])
define amdgpu_kernel void @caller() sanitize_address {
  %passed = alloca [4 x i32], addrspace(5)
  %kept = alloca [4 x i32], addrspace(5)
  store volatile i32 1, ptr addrspace(5) %kept
  %flat = addrspacecast ptr addrspace(5) %passed to ptr
  call void @local(ptr %flat)
  call void @exported()
  call void @elsewhere()
  ret void
}

; Callers that were built without checks find the old name.
; CHECK-LABEL: define void @exported()
; CHECK-NEXT:  tail call void @exported.framed(i32 -1)

; CHECK-LABEL: define internal void @local(ptr %data, i32
; CHECK:       @llvm.returnaddress
; CHECK-NOT:   check_stack
; CHECK:       @__asan_bounds_filter_in_frames
; CHECK:       call void @__asan_bounds_judge
define internal void @local(ptr %data) sanitize_address {
  store i32 1, ptr %data
  ret void
}

; CHECK-LABEL: define hidden void @exported.framed(i32
; CHECK:       call void @__asan_bounds_check_stack
define void @exported() sanitize_address {
  call void @exported()
  ret void
}

; It gives way to the definition, if that is checked.
; CHECK-LABEL: define weak hidden void @elsewhere.framed(i32
; CHECK-NEXT:  call void @elsewhere()
declare void @elsewhere()
