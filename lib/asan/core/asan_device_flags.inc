//===-- asan_device_flags.inc -----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Part of asan_flags.inc: the options of the device checks.
//
//===----------------------------------------------------------------------===//

#if SANITIZER_AMDGPU
ASAN_FLAG(int, device_quarantine_size_mb, 256,
          "Size (in Mb) of each GPU's quarantine for freed memory, redzones "
          "included. It is given back when the GPU runs out of memory.")
ASAN_FLAG(int, device_redzone, 4096,
          "Size (in bytes) of the redzone on each side of a GPU block, rounded "
          "up to whole pages. At most 1048576; 0 turns redzones off.")
ASAN_FLAG(bool, device_left_redzone, true,
          "If false, GPU blocks have no redzone in front. Then any of them can "
          "be shared by IPC, but underflows go unnoticed.")
ASAN_FLAG(int, device_redzone_max_percent, 8,
          "Redzones take at most this share of a GPU's memory. Further blocks "
          "get none, so that a program which needs 90% of it still fits.")
ASAN_FLAG(int, device_malloc_fill_byte, -1,
          "Value from 0 to 255 used to fill each newly allocated GPU block. -1 "
          "leaves the memory as it is.")
ASAN_FLAG(bool, device_memory_holds_pointers, true,
          "The leak check cannot read VRAM. If true, it assumes that reachable "
          "VRAM points to every other GPU block.")
ASAN_FLAG(int, device_shutdown_timeout, 30,
          "Seconds for which the last hsa_shut_down waits for HSA calls on "
          "other threads.")
ASAN_FLAG(const char *, device_canaries, "auto",
          "Fill the redzones of GPU blocks, and freed blocks, with a pattern, "
          "and report when it has changed. auto: for the application's HIP "
          "blocks, where kernels are not checked; 1: for all of its blocks; "
          "0: never.")
ASAN_FLAG(int, device_canary_max_size, 1 << 20,
          "At most this many bytes of a freed block, and of each redzone, "
          "hold canaries.")
ASAN_FLAG(bool, device_canaries_after_kernel, false,
          "Wait for each kernel and verify all canaries, to name the kernel "
          "that changed one. Slow.")
ASAN_FLAG(int, device_canary_timeout, 30,
          "Seconds for which the canaries wait for a kernel, or for a copy of "
          "their own.")
ASAN_FLAG(const char *, hsa_library, "",
          "File of the HSA runtime (libhsa-runtime64.so.1), where it cannot be "
          "found among the loaded libraries.")
ASAN_FLAG(const char *, hip_library, "",
          "File of the HIP runtime (libamdhip64.so), where it cannot be found "
          "among the loaded libraries.")
ASAN_FLAG(const char *, check_kernels, "",
          "If set, only kernels whose names match this pattern are checked. "
          "Separate several patterns with |.")
ASAN_FLAG(int, skip_launches, 0,
          "The kernels of this many launches, from the first on, are not "
          "checked.")
ASAN_FLAG(bool, gpu_memory_only, false,
          "Do not check the host's heap and globals, or look for its leaks.")
ASAN_FLAG(bool, warn_unchecked_kernels, true,
          "Print one warning at the first of the application's kernels whose "
          "accesses are not checked.")
ASAN_FLAG(bool, warn_failed_launches, true,
          "Print a warning for each place where a kernel's launch fails.")
ASAN_FLAG(bool, detect_far_jumps, true,
          "If false, a kernel may reach one live block through a pointer to "
          "the start of another, as in a[b - a].")
ASAN_FLAG(int, shared_shadow_size_mb, 0,
          "Size (in Mb) of the VRAM in which --checks=race or uninit keeps "
          "the state of shared memory. 0 chooses it by the GPU's size.")
ASAN_FLAG(int, kernel_exit_timeout, 30,
          "Seconds for which exit waits for checked kernels that still run.")
ASAN_FLAG(bool, check_hip_calls, true,
          "If false, bad arguments of HIP's free, copy and set calls are not "
          "reported, and get HIP's own error codes.")
ASAN_FLAG(bool, detect_stream_races, false,
          "Report the host's use of pinned memory that belongs to an "
          "asynchronous copy, which it has not waited for.")
ASAN_FLAG(bool, detect_device_leaks, false,
          "Report at exit what the application allocated through HIP and "
          "never freed.")
ASAN_FLAG(
    bool, allocator_follows_libc, false,
    "If true, the host's allocation functions accept what glibc's do, and "
    "operator new and delete behave as the C++ library's.")
#endif
