; A loop gets a copy without checks, which comparisons in front of it choose.
; SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
; RUN: %opt_bounds %s | FileCheck %s

target triple = "amdgcn-amd-amdhsa"

; The index may wrap around, so its last value is compared with the limit too.
; CHECK-LABEL: define amdgpu_kernel void @strided(
; CHECK:       icmp ugt i64 {{.*}}, 4294967295
; CHECK:       @llvm.amdgcn.ballot
; CHECK:       loop.checked:
; CHECK:       call void @__asan_bounds_judge
; CHECK:       {{^}}loop:
; CHECK-NOT:   {{ballot|judge}}
; CHECK:       ret void
define amdgpu_kernel void @strided(ptr addrspace(1) %data, i32 %count, i32 %step) sanitize_address {
entry:
  br label %loop
loop:
  %turn = phi i32 [0, %entry], [%next, %loop]
  %index = mul i32 %turn, %step
  %slot = getelementptr i32, ptr addrspace(1) %data, i32 %index
  store i32 1, ptr addrspace(1) %slot
  %next = add nuw nsw i32 %turn, 1
  %more = icmp slt i32 %next, %count
  br i1 %more, label %loop, label %done
done:
  ret void
}

; Nothing says how far this one goes.
; CHECK-LABEL: define amdgpu_kernel void @search(
; CHECK-NOT:   .checked
; CHECK:       {{^}}loop:
; CHECK:       call void @__asan_bounds_judge
; CHECK-NOT:   .checked
; CHECK:       ret void
define amdgpu_kernel void @search(ptr addrspace(1) %text) sanitize_address {
entry:
  br label %loop
loop:
  %at = phi ptr addrspace(1) [%text, %entry], [%next, %loop]
  %letter = load i8, ptr addrspace(1) %at
  %next = getelementptr i8, ptr addrspace(1) %at, i64 1
  %more = icmp ne i8 %letter, 0
  br i1 %more, label %loop, label %done
done:
  ret void
}

; A node is looked up only if it lies outside the first one's block.
; CHECK-LABEL: define amdgpu_kernel void @walk(
; CHECK:       @__asan_bounds_control_v1
; CHECK:       {{^}}loop:
; CHECK-NOT:   @__asan_bounds_control_v1
; CHECK:       @llvm.amdgcn.ballot
; CHECK:       @__asan_bounds_control_v1
; CHECK:       @llvm.amdgcn.ballot
; CHECK:       call void @__asan_bounds_judge
define amdgpu_kernel void @walk(ptr %head) sanitize_address {
entry:
  br label %loop
loop:
  %node = phi ptr [%head, %entry], [%next, %loop]
  %next = load ptr, ptr %node
  %more = icmp ne ptr %next, null
  br i1 %more, label %loop, label %done
done:
  ret void
}
