//===-- asan_bounds_runtime.cpp -------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The device runtime of the bounds checks, as one translation unit. The
// compiler pass links the functions that a module needs into that module, with
// internal linkage.
//
//===----------------------------------------------------------------------===//

#define ASAN_GPU_BOUNDS

// NOLINTBEGIN(bugprone-suspicious-include)
#include "asan_bounds_filter.cpp"
#include "asan_bounds_heap.cpp"
#include "asan_bounds_judge.cpp"
#include "asan_gpu_poisoning.cpp"
#include "asan_gpu_report.cpp"
#include "asan_race_checks.cpp"
#include "asan_race_report.cpp"
#include "asan_shared_shadow.cpp"
#include "asan_uninit_checks.cpp"
// NOLINTEND(bugprone-suspicious-include)
