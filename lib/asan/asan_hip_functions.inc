//===-- asan_hip_functions.inc ----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The HIP functions that the sanitizer calls of its own accord, as
// HIP_FUNCTION(name, (parameters)). Interceptors forward with REAL_HIP instead.
//
//===----------------------------------------------------------------------===//

HIP_FUNCTION(hipGetDevice, (int *device))
HIP_FUNCTION(hipDeviceSynchronize, ())
HIP_FUNCTION(hipSetDevice, (int device))
HIP_FUNCTION(hipGetStreamDeviceId, (HipStream stream))
HIP_FUNCTION(hipGetDeviceCount, (int *count))
HIP_FUNCTION(hipFuncGetAttributes, (void *attributes, const void *stub))
HIP_FUNCTION(hipStreamIsCapturing, (HipStream stream, u32 *capture_status))
HIP_FUNCTION(hipStreamAddCallback,
             (HipStream stream, void (*callback)(HipStream, HipError, void *),
              void *data, u32 flags))
