//===-- asan_gpu_runtime.cpp ----------------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The runtime of clang's own checks as one translation unit, so that any clang
// can build it without a bitcode linker.
//
// compile_flags.txt marks every function norecurse, which LLVM does not infer
// for a weak one. A kernel that calls a function without that attribute gets a
// dynamic stack, and HIP 6.3 limits those to 16 KiB.
//
//===----------------------------------------------------------------------===//

// NOLINTBEGIN(bugprone-suspicious-include)
#include "asan_gpu_checks.cpp"
#include "asan_gpu_heap.cpp"
#include "asan_gpu_poisoning.cpp"
#include "asan_gpu_report.cpp"
// NOLINTEND(bugprone-suspicious-include)
