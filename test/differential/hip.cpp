// Random valid HIP programs see the same statuses, last errors and bytes with
// and without the sanitizer, get no report, and do not hang.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// DEFINE: %{kernels} = -O1 -nogpuinc -c %S/Inputs/kernels.hip
// RUN: %once %t.plain.o %hip_any_gpu %{kernels}
// RUN: %once %t.o %hip_asan %{kernels}
// RUN: %cxx %s %t.plain.o -o %t.plain %link_hip
// RUN: %cxx_asan %s %t.o -o %t %link_hip

// The small quarantine lets the rebuilt program meet addresses that were poisoned.
// The programs launch one kernel wrongly on purpose, which rightly gets a warning.
// DEFINE: %{seeds} =
// DEFINE: %{xnack} = 1
// DEFINE: %{check} = 2>&1 | sed '/the launch of kernel .*dawdle.* fails with hipErrorInvalid/d' \
// DEFINE:   | FileCheck %s --implicit-check-not=Sanitizer --dump-input-filter=all
// DEFINE: %{bare} = %run_bare(gpus=2,xnack=%{xnack}) %t.plain %{seeds} > %t.expected
// DEFINE: %{preloaded} = %env_asan_opts=detect_device_leaks=1 \
// DEFINE:   %run(gpus=2,xnack=%{xnack}) %t.plain %{seeds} %t.expected %{check} --check-prefixes=UNCHECKED,CHECK
// DEFINE: %{rebuilt} = %env_asan_opts=detect_device_leaks=1:device_quarantine_size_mb=1 \
// DEFINE:   %run(gpus=2,xnack=%{xnack}) %t %{seeds} %t.expected %{check}
// UNCHECKED: WARNING: AddressSanitizer: kernel '{{.*}}' is not checked
// CHECK: All programs did as expected.

// REDEFINE: %{seeds} = 1 %programs
// RUN: %{bare}
// RUN: FileCheck %s --check-prefix=COVERED %if !rocm-5.2 %{ --check-prefix=RESET %} < %t.expected
// RUN: %{preloaded}
// RUN: %{rebuilt}
// RUN: %env_asan_opts=detect_stream_races=1 %run(gpus=2) %t %{seeds} %t.expected %{check}

// Inputs/quirks.h says why HIP 5.2 needs other processes for its resets.
// REDEFINE: %{seeds} = 1000000 %more_programs
// RUN: %if rocm-5.2 %{ %{bare} %}
// RUN: %if rocm-5.2 %{ FileCheck %s --check-prefix=RESET < %t.expected %}
// RUN: %if rocm-5.2 %{ %{preloaded} %}
// RUN: %if rocm-5.2 %{ %{rebuilt} %}

// Without XNACK no instrumented kernel runs, and managed memory takes other paths.
// REDEFINE: %{seeds} = 500000 %programs_without_xnack
// REDEFINE: %{xnack} = 0
// RUN: %{bare}
// RUN: %{preloaded}

// Even the short run has the rarer steps.
// COVERED-DAG: thread 2: hipFreeAsync = 0
// COVERED-DAG: hipMallocFromPoolAsync = 0
// COVERED-DAG: hipMemPrefetchAsync = 0
// COVERED-DAG: hipStreamWaitEvent = 0
// COVERED-DAG: hipGraphAddKernelNode = 0
// COVERED-DAG: hipGraphExecUpdate = 0
// COVERED-DAG: hipGraphExec{{.*}}NodeSetParams{{(1D)?}} = 0
// COVERED-DAG: hipStreamEndCapture = 0
// COVERED-DAG: a host function has waited
// COVERED-DAG: = {{[1-9][0-9]*}}, last error {{[1-9]}}
// RESET-DAG: hipDeviceReset = 0

#include "Inputs/program.h"

static void runPrograms(long first, long count, FILE *expected) {
  // HIP 5.2 starts twice if two threads make the first call.
  EXPECT_OK(hipInit(0));
  quirks = Quirks(hipMajorVersion(), first);
  for (long seed = first; seed < first + count; ++seed) {
    progress->seed = seed;
    runProgram(seed);
    for (const Progress::Thread &thread : progress->threads) {
      if (expected)
        expectNext(expected, thread.transcript);
      else
        std::fputs(thread.transcript, stdout);
    }
    std::fflush(stdout);
    for (Progress::Thread &thread : progress->threads)
      thread.transcript[0] = '\0';
  }
  EXPECT(!expected || std::fgetc(expected) == EOF);
}

// Usage: FIRST-SEED COUNT [EXPECTED]
// Prints the transcripts, or compares them with those in the file EXPECTED.
int main(int, char **argv) {
  unreadArguments = argv + 1;
  const long first = nextNumber();
  const long count = nextNumber();
  FILE *expected = nullptr;
  if (*unreadArguments)
    EXPECT(expected = std::fopen(nextArgument(), "r"));
  if (!supervise([&] { runPrograms(first, count, expected); }))
    return EXIT_FAILURE;
  if (expected)
    std::puts("All programs did as expected.");
}
