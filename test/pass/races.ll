; What the mode `race` tells the runtime.
; SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
; RUN: %opt_bounds %s | FileCheck %s --implicit-check-not='call {{.*}}@__asan_race'
; RUN: sed 's/"amdgpu-asan-race"//' %s | %opt_bounds | FileCheck %s --check-prefix=OFF
; OFF-NOT: __asan_race

target triple = "amdgcn-amd-amdhsa"

; CHECK-DAG: @tile = internal addrspace(3) global [64 x i64] undef
; CHECK-DAG: @__asan_race_mode.elsewhere = weak hidden addrspace(4) constant i32 0
; CHECK-DAG: @__asan_race_mode.flat = hidden addrspace(4) constant i32 1
; CHECK-DAG: @__asan_race_pool_v1 = weak protected
@tile = internal addrspace(3) global [64 x i64] undef

; An access that is proven to be in bounds can still race.
; CHECK-LABEL: define amdgpu_kernel void @words(
; CHECK:       [[SHADOW:%.*]] = call <4 x i32> @__asan_race_enter(i32 2)
; CHECK:       call i32 @__asan_race_write(<4 x i32> [[SHADOW]], {{.*}}, i32 8, i32 4, i32 %{{.*}}, i32 8)
; CHECK:       call i32 @__asan_race_write(<4 x i32> [[SHADOW]], {{.*}}, i32 12, i32 4, i32 %{{.*}}, i32 8)
; CHECK:       call void @__asan_race_report({{.*}}@__asan_variable.stile
; CHECK:       store i64 %value
; CHECK:       call i64 @__asan_race_barrier(
; CHECK:       call void @__asan_race_report_barrier(
; CHECK:       call void @llvm.amdgcn.s.barrier()
; CHECK:       call i32 @__asan_race_atomic(
; CHECK:       call void @__asan_race_report(
; CHECK:       call void @__asan_race_leave(<4 x i32> [[SHADOW]])
define amdgpu_kernel void @words(i64 %value) #0 {
  store i64 %value, ptr addrspace(3) getelementptr (i64, ptr addrspace(3) @tile, i32 1)
  call void @llvm.amdgcn.s.barrier()
  %unused = atomicrmw add ptr addrspace(3) @tile, i32 1 monotonic
  ret void
}

; CHECK-LABEL: define amdgpu_kernel void @without_shared_memory(
define amdgpu_kernel void @without_shared_memory(ptr addrspace(1) %to) #0 {
  call void @llvm.amdgcn.s.barrier()
  store i32 1, ptr addrspace(1) %to
  ret void
}

; A split barrier counts where the wave waits. A named one, like a flag, orders
; only some waves. The callee's access sets the granule.
; CHECK-LABEL: define amdgpu_kernel void @waits(
; CHECK:       call <4 x i32> @__asan_race_enter(i32 1)
; CHECK:       call void @llvm.amdgcn.s.barrier.signal(
; CHECK:       call i64 @__asan_race_barrier(
; CHECK:       call void @__asan_race_report_barrier(
; CHECK:       call void @llvm.amdgcn.s.barrier.wait(i16 -1)
; CHECK-NEXT:  call void @__asan_race_acquire(
; CHECK-NEXT:  call void @llvm.amdgcn.s.barrier.wait(i16 1)
; CHECK-NEXT:  call void @__asan_race_acquire(
; CHECK-NEXT:  %flag = load volatile
; CHECK:       call void @__asan_race_leave(
define amdgpu_kernel void @waits() #0 {
entry:
  call void @llvm.amdgcn.s.barrier.signal(i32 -1)
  call void @llvm.amdgcn.s.barrier.wait(i16 -1)
  call void @llvm.amdgcn.s.barrier.wait(i16 1)
  %flag = load volatile i32, ptr addrspace(3) @tile
  %set = icmp ne i32 %flag, 0
  br i1 %set, label %then, label %end
then:
  %half = call i16 @flat(ptr addrspacecast (ptr addrspace(3) @tile to ptr))
  br label %end
end:
  ret void
}

; CHECK-LABEL: define amdgpu_kernel void @open(
; CHECK:       call <4 x i32> @__asan_race_enter(i32 0)
; CHECK:       load i32, ptr addrspace(4) @__asan_race_mode.elsewhere
; CHECK:       call void @__asan_race_give_up(
; CHECK:       call void @elsewhere.framed(
; CHECK-NEXT:  call void @__asan_race_give_up(
; CHECK-NEXT:  call void %unknown()
; CHECK-NEXT:  call void @__asan_race_leave(
define amdgpu_kernel void @open(ptr %unknown) #0 {
  call void @elsewhere()
  call void %unknown()
  ret void
}

; CHECK-LABEL: define hidden i16 @flat.framed(
; CHECK:       [[FOUND:%.*]] = call <4 x i32> @__asan_race_find()
; CHECK:       call i1 @llvm.amdgcn.is.shared(ptr %from)
; CHECK:       call i32 @__asan_race_read(<4 x i32> [[FOUND]], {{.*}}, i32 2)
; CHECK:       call void @__asan_race_report(
define i16 @flat(ptr %from) #0 {
  %half = load i16, ptr %from
  %speculated.val = load i16, ptr %from
  ret i16 %half
}

declare void @elsewhere()

attributes #0 = { sanitize_address "amdgpu-asan-race" }
