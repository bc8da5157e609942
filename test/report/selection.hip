// Options choose what is checked, and a debugger stops at each report.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// RUN: %hip_asan -O1 %for_any_mode %s -o %t %link_hip
// DEFINE: %{go-on} = env ASAN_OPTIONS=halt_on_error=0
// DEFINE: %{check} = 2>&1 | FileCheck %s --implicit-check-not=ERROR --implicit-check-not=WARNING --check-prefix

// RUN: %{go-on}:check_kernels='"^void*second<1> | third"' %run(xnack=0) %t three %{check}=CHOSEN
// CHOSEN: ERROR
// CHOSEN: In kernel 'void second<1>
// CHOSEN: ERROR
// CHOSEN: In kernel 'third
// RUN: %env_asan_opts=check_kernels=frist %run %t three %{check}=NONE
// NONE: WARNING: AddressSanitizer: no kernel was checked: none that was launched matches check_kernels=frist
// RUN: %env_asan_opts=check_kernels=first:skip_launches=1 %run %t three %{check}=SKIPPED
// SKIPPED: WARNING: AddressSanitizer: no kernel was checked: none that was launched after skip_launches matches

// A name can be copied from a report. A graph does not hide a pattern that matches nothing.
// RUN: %{go-on}:check_kernels="\"apply<Box<lambdas()::'lambda0'(char*)>>\"" %run %t lambdas %{check}=COPIED
// COPIED: ERROR
// COPIED: In kernel 'void apply<Box<lambdas()::'lambda0'(char*)>>
// RUN: %env_asan_opts=check_kernels=frist %run %t graph %{check}=NONE

// The skipped launches are still queued when the later ones are made.
// RUN: %{go-on}:skip_launches=4 %run(gpus=2) %t queued %{check}=LATER
// LATER: ERROR: AddressSanitizer: heap-buffer-overflow on amdgpu device 1
// LATER: Launch 5 has
// LATER: index = 5
// RUN: %env_asan_opts=skip_launches=3 %run %t three %{check}=ALL
// ALL: WARNING: AddressSanitizer: no kernel was checked: skip_launches=3 leaves out all 3 launch(es)
// RUN: %env_asan_opts=skip_launches=-1 not %run %t three 2>&1 | grep 'skip_launches=-1 is not between'

// The options apply to what canaries find, too.
// RUN: %hip_asan -fno-gpu-sanitize %s -o %t.unchecked %link_hip
// RUN: %env_asan_opts=skip_launches=3 %run %t.unchecked three
// RUN: %env_asan_opts=check_kernels=frist %run %t.unchecked three
// RUN: %env_asan_opts=skip_launches=2 not %run %t.unchecked three 2>&1 | grep 'found by a canary'

// RUN: not %run %t host-bugs 2>&1 | grep invalid-aligned-alloc-alignment
// RUN: %{go-on}:gpu_memory_only=1 %run %t host-bugs gpu-bugs %{check}=GPU
// GPU: ERROR: AddressSanitizer: heap-buffer-overflow on amdgpu
// GPU: ERROR: AddressSanitizer: heap-use-after-free on address
// GPU: ERROR: AddressSanitizer: alloc-dealloc-mismatch (hipMalloc vs free)

// RUN: %{go-on} %run %t three leak 2>&1 | FileCheck %s --check-prefix=COUNTS
// COUNTS:      SUMMARY: AddressSanitizer: 11 byte(s) leaked
// COUNTS-NEXT: 4 error(s) were reported, by kind and line:
// COUNTS-COUNT-3: 1 heap-buffer-overflow {{.*}}selection.hip:{{[0-9]+$}}
// COUNTS-NEXT: 1 memory-leak

// A call that makes the same mistake again is reported once.
// RUN: %{go-on} %run %t repeated 2>&1 | FileCheck %s --check-prefix=ONCE
// ONCE: 4 error(s) were reported, by kind and line:

// DEFINE: %{gdb} = gdb -nx -batch -ex 'set auto-solib-add off' -ex 'set startup-with-shell off' -ex 'set breakpoint pending on' -ex 'break __amdgpu_asan_on_report' -ex run
// RUN: %if gdb && !rocm-7 %{ %{go-on} %run %{gdb} -ex continue -ex continue -ex continue --args %t gpu-bugs 2>&1 | FileCheck %s --check-prefix=GDB %}
// GDB:      SUMMARY: AddressSanitizer: heap-buffer-overflow
// GDB:      Breakpoint 1{{.*}}__amdgpu_asan_on_report
// GDB:      SUMMARY: AddressSanitizer: heap-use-after-free
// GDB:      Breakpoint 1{{.*}}__amdgpu_asan_on_report
// GDB:      SUMMARY: AddressSanitizer: alloc-dealloc-mismatch
// GDB:      Breakpoint 1{{.*}}__amdgpu_asan_on_report
// GDB:      leaks are not looked for, since a debugger or a tracer is attached
// GDB-NOT:  fatal error
// GDB:      exited normally

#include <hip/hip_runtime.h>

#include "../hip/Inputs/busy_stream.h"

__global__ void first(char *block, int index) { block[index] = 1; }
template <int Value> __global__ void second(char *block) { block[1] = Value; }
__global__ void third(char *block) { block[1] = 3; }

static void three() {
  char *block = deviceBytes(1);
  first<<<1, 1>>>(block, 1);
  second<1><<<1, 1>>>(block);
  third<<<1, 1>>>(block);
  EXPECT_OK(hipFree(block));
}

template <typename Work> struct Box {
  Work work;
};

template <typename T> __global__ void apply(T box, char *block) {
  box.work(block);
}

template <typename Work> static void applyToByte(Work work) {
  apply<<<1, 1>>>(Box<Work>{work}, deviceBytes(1));
  EXPECT_OK(hipDeviceSynchronize());
}

static void lambdas() {
  applyToByte([] __device__(char *block) { block[1] = 1; });
  applyToByte([] __device__(char *block) { block[2] = 2; });
}

static void graph() {
  char *block = deviceBytes(1);
  hipStream_t stream = newStream();
  launch(
      instantiate(capture(stream, [&] { third<<<1, 1, 0, stream>>>(block); })),
      stream);
}

static void queued() {
  hipStream_t streams[2];
  char *block = pinnedBytes(1);
  streams[0] = newStream();
  BusyStream one(streams[0]);
  EXPECT_OK(hipSetDevice(1));
  streams[1] = newStream();
  BusyStream other(streams[1]);
  first<<<1, 1, 0, streams[1]>>>(block, 3);
  std::thread([&] { first<<<1, 1, 0, streams[0]>>>(block, 4); }).join();
  first<<<1, 1, 0, streams[1]>>>(block, 5);
  one.finish();
  other.finish();
}

static void *volatile sink;

// NOLINTBEGIN(clang-analyzer-*)
static void leak() {
  std::thread([] {
    sink = std::malloc(11);
    sink = nullptr;
  }).join();
}

static void hostBugs() {
  std::free(sink = std::aligned_alloc(64, 100));
  leak();
  sink = new char[5];
  readByte(static_cast<char *>(sink) + 5);
  const volatile size_t overlapping = 3;
  std::memcpy(static_cast<char *>(sink) + 1, sink, overlapping);
  std::free(sink);
}

static void gpuBugs() {
  char *block = deviceBytes(1), *pinned = pinnedBytes(1);
  first<<<1, 1>>>(block, 1);
  EXPECT_OK(hipHostFree(pinned));
  std::puts(pinned);
  std::free(block);
}
// NOLINTEND(clang-analyzer-*)

static void repeated() {
  char *live = deviceBytes(8), *freed = deviceBytes(8), local = 0;
  EXPECT_OK(hipFree(freed));
  for (volatile int round = 0; round < 3; round = round + 1) {
    EXPECT(hipFree(freed) != hipSuccess);
    EXPECT(hipFree(live + 1) != hipSuccess);
    EXPECT(hipFree(&local) != hipSuccess);
    EXPECT(hipMemcpy(live + 1, live, 4, hipMemcpyDeviceToDevice) != hipSuccess);
  }
}

int main(int, char **argv) {
  return runModes(argv, {{"three", three},
                         {"lambdas", lambdas},
                         {"graph", graph},
                         {"queued", queued},
                         {"leak", leak},
                         {"repeated", repeated},
                         {"host-bugs", hostBugs},
                         {"gpu-bugs", gpuBugs}});
}
