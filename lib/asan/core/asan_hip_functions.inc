//===-- asan_hip_functions.inc ----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The HIP functions that the sanitizer calls for its own purposes, as
// HIP_FUNCTION(name, (parameters)). Interceptors forward with REAL_HIP instead.
//
//===----------------------------------------------------------------------===//

HIP_FUNCTION(hipGetDevice, (int *device))
HIP_FUNCTION(hipDeviceGetDefaultMemPool, (HipPool * pool, int device))
HIP_FUNCTION(hipDeviceGetMemPool, (HipPool * pool, int device))
HIP_FUNCTION(hipDeviceSynchronize, ())
HIP_FUNCTION(hipSetDevice, (int device))
HIP_FUNCTION(hipMemGetInfo, (uptr * free, uptr *total))
HIP_FUNCTION(hipGetStreamDeviceId, (HipStream stream))
HIP_FUNCTION(hipGetDeviceCount, (int *count))
HIP_FUNCTION(hipFuncGetAttributes,
             (HipFunctionAttributes * attributes, const void *stub))
HIP_FUNCTION(hipDeviceGetLimit, (uptr * value, u32 limit))
HIP_FUNCTION(hipDeviceSetLimit, (u32 limit, uptr value))
HIP_FUNCTION(hipEventCreate, (HipEvent * event))
HIP_FUNCTION(hipEventRecord, (HipEvent event, HipStream stream))
HIP_FUNCTION(hipEventQuery, (HipEvent event))
HIP_FUNCTION(hipEventDestroy, (HipEvent event))
HIP_FUNCTION(hipHostRegister, (void *ptr, uptr size, u32 flags))
HIP_FUNCTION(hipStreamWriteValue64,
             (HipStream stream, void *ptr, u64 value, u32 flags))
HIP_FUNCTION(hipStreamWaitValue64,
             (HipStream stream, void *ptr, u64 value, u32 flags, u64 mask))
HIP_FUNCTION(hipThreadExchangeStreamCaptureMode, (u32 * mode))
HIP_FUNCTION(hipStreamSynchronize, (HipStream stream))
HIP_FUNCTION(hipStreamGetFlags, (HipStream stream, u32 *flags))
HIP_FUNCTION(hipStreamQuery, (HipStream stream))
HIP_FUNCTION(hipStreamGetCaptureInfo_v2,
             (HipStream stream, u32 *capture_status, u64 *id, HipGraph *graph,
              const HipGraphNode **last_nodes, uptr *count))
HIP_FUNCTION(hipRuntimeGetVersion, (int *version))
HIP_FUNCTION(hipMalloc, (void **ptr, uptr size))
HIP_FUNCTION(hipMallocManaged, (void **ptr, uptr size, u32 flags))
HIP_FUNCTION(hipMemsetAsync,
             (void *ptr, int value, uptr size, HipStream stream))
HIP_FUNCTION(hipFree, (void *ptr))
HIP_FUNCTION(hipFreeAsync, (void *ptr, HipStream stream))
HIP_FUNCTION(hipMemPoolTrimTo, (HipPool pool, uptr bytes))
HIP_FUNCTION(hipMemPoolGetAttribute, (HipPool pool, u32 attribute, u64 *value))
HIP_FUNCTION(hipMemGetAddressRange, (void **base, uptr *size, void *ptr))
HIP_FUNCTION(hipGetSymbolAddress, (void **address, const void *symbol))
HIP_FUNCTION(hipGetSymbolSize, (uptr * size, const void *symbol))
HIP_FUNCTION(hipGraphGetNodes,
             (HipGraph graph, HipGraphNode *nodes, uptr *count))
HIP_FUNCTION(hipGraphNodeGetType, (HipGraphNode node, u32 *type))
HIP_FUNCTION(hipGraphKernelNodeGetParams,
             (HipGraphNode node, HipKernelParams *params))
HIP_FUNCTION(hipGraphChildGraphNodeGetGraph,
             (HipGraphNode node, HipGraph *graph))
