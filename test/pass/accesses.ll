; Which accesses get a comparison, and which share one.
; SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
; RUN: %opt_bounds %s | FileCheck %s

target triple = "amdgcn-amd-amdhsa"

@tile = internal addrspace(3) global [64 x i32] poison
@rest = external addrspace(3) global [0 x i32]

; One lookup, one branch, and a judgement of each access at its own distance.
; CHECK-LABEL: define amdgpu_kernel void @neighbours(
; CHECK:       load {{.*}} @__asan_bounds_control_v1
; CHECK-NOT:   @__asan_bounds_control_v1
; CHECK:       icmp ult i64
; CHECK:       icmp ugt i64
; CHECK-NOT:   icmp u
; CHECK:       call i64 @llvm.amdgcn.ballot
; CHECK:       call void @__asan_bounds_judge({{.*}}, i64 4, i64 0, i64 0, i32 0)
; CHECK-NEXT:  call void @__asan_bounds_judge({{.*}}, i64 2, i64 0, i64 0, i32 -8)
; CHECK-NOT:   ballot
; CHECK:       ret void
define amdgpu_kernel void @neighbours(ptr addrspace(1) %data, i64 %i) sanitize_address {
  %own = getelementptr i32, ptr addrspace(1) %data, i64 %i
  store i32 1, ptr addrspace(1) %own
  %left = getelementptr i32, ptr addrspace(1) %own, i64 -2
  store i16 2, ptr addrspace(1) %left
  ret void
}

; Another wave may make the second access valid before the barrier.
; CHECK-LABEL: define amdgpu_kernel void @apart(
; CHECK:       call void @__asan_bounds_judge
; CHECK-NOT:   @__asan_bounds_judge
; CHECK:       @llvm.amdgcn.s.barrier
; CHECK:       call void @__asan_bounds_judge
define amdgpu_kernel void @apart(ptr addrspace(1) %data) sanitize_address {
  store i32 1, ptr addrspace(1) %data
  call void @llvm.amdgcn.s.barrier()
  %next = getelementptr i32, ptr addrspace(1) %data, i64 1
  store i32 2, ptr addrspace(1) %next
  ret void
}

; Only the index that may reach 64 is compared, and with a constant.
; CHECK-LABEL: define amdgpu_kernel void @ranges(
; CHECK-NOT:   {{ballot|control}}
; CHECK:       store i32 1
; CHECK:       call void @__asan_bounds_judge({{.*}}@__asan_variable.stile to i64), i64 256,
; CHECK:       store i32 2
define amdgpu_kernel void @ranges(i32 %i) sanitize_address {
  %low = and i32 %i, 63
  %safe = getelementptr i32, ptr addrspace(3) @tile, i32 %low
  store i32 1, ptr addrspace(3) %safe
  %high = add i32 %low, 1
  %unsafe = getelementptr i32, ptr addrspace(3) @tile, i32 %high
  store i32 2, ptr addrspace(3) %unsafe
  ret void
}

; CHECK-LABEL: define amdgpu_kernel void @dynamic(
; CHECK:       @llvm.amdgcn.dispatch.ptr
; CHECK:       call void @__asan_bounds_judge({{.*}}@__asan_variable.drest to i64)
define amdgpu_kernel void @dynamic() sanitize_address {
  store i32 1, ptr addrspace(3) @rest
  ret void
}

; Taking the array's address would keep it out of registers.
; CHECK-LABEL: define amdgpu_kernel void @private(
; CHECK-NOT:   {{ptrtoint .* %array|asan.frame}}
; CHECK:       call void @__asan_bounds_judge({{.*}}@__asan_variable.tarray to i64), i64 16,
define amdgpu_kernel void @private(i32 %i) sanitize_address {
  %array = alloca [4 x i32], addrspace(5)
  %slot = getelementptr i32, ptr addrspace(5) %array, i32 %i
  store i32 1, ptr addrspace(5) %slot
  ret void
}

; CHECK-LABEL: define amdgpu_kernel void @kinds(
; CHECK-COUNT-2: call void @__asan_bounds_judge({{.*}}, i64 %size,
; CHECK-NEXT:  call void @__asan_bounds_judge({{.*}}, i64 8,
; CHECK:       call void @llvm.memcpy
; CHECK:       cmpxchg
; CHECK:       call void @__asan_bounds_judge({{.*}}, i64 4,
; CHECK:       @llvm.amdgcn.global.atomic.fadd
define amdgpu_kernel void @kinds(ptr addrspace(1) %to, ptr addrspace(1) %from, i64 %size) sanitize_address {
  call void @llvm.memcpy.p1.p1.i64(ptr addrspace(1) %to, ptr addrspace(1) %from, i64 %size, i1 false)
  cmpxchg ptr addrspace(1) %to, i64 0, i64 1 monotonic monotonic
  call float @llvm.amdgcn.global.atomic.fadd.f32.p1.f32(ptr addrspace(1) %from, float 1.0)
  ret void
}

; The bounds follow the pointer that is chosen.
; CHECK-LABEL: define amdgpu_kernel void @chosen(
; CHECK-COUNT-3: select i1 %first, i64
define amdgpu_kernel void @chosen(ptr addrspace(1) %a, ptr addrspace(1) %b, i1 %first) sanitize_address {
  %shifted = getelementptr i32, ptr addrspace(1) %a, i64 5
  %either = select i1 %first, ptr addrspace(1) %shifted, ptr addrspace(1) %b
  store i32 1, ptr addrspace(1) %either
  ret void
}

; CHECK-LABEL: define amdgpu_kernel void @unchecked(
; CHECK-NEXT:  store i32 1
define amdgpu_kernel void @unchecked(ptr addrspace(1) %data) {
  store i32 1, ptr addrspace(1) %data
  ret void
}

; CHECK:     define internal void @__asan_bounds_judge(
; CHECK-NOT: sanitize_address
