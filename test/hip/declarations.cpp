// What the runtime declares of HIP's interface agrees with HIP's own headers.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
// This stack borrows the headers of 5.2.
// UNSUPPORTED: rocm-6.3
// RUN: %cxx -std=c++17 -fsyntax-only -Wno-unused-command-line-argument \
// RUN:   -DSANITIZER_COMMON_NO_REDEFINE_BUILTINS \
// RUN:   -I%source_root/lib -isystem %compiler_rt_lib %s %link_hip

#include "asan/core/asan_hip_types.h"
#include "same_layout.h"

#include <hip/hip_runtime_api.h>

#include <type_traits>

using namespace __asan;

// These use the types that the scope calls Ours and Theirs.
#define SAME_SIZE static_assert(sizeof(Ours) == sizeof(Theirs))
#define FIELD(ours, theirs) SAME_FIELD(Ours, ours, Theirs, theirs)
#define NAMESAKE(name) FIELD(name, name)

// Asserts the rest of its arguments of a pair of types.
#define TYPES(OurType, TheirType, ...)                                         \
  struct Compare##TheirType {                                                  \
    using Ours = OurType;                                                      \
    using Theirs = TheirType;                                                  \
    __VA_ARGS__;                                                               \
  }

// NOLINTBEGIN(bugprone-macro-parentheses,bugprone-sizeof-expression): the
// arguments name members, and some of those are pointers.
// clang-format off
static_assert(sizeof(HipError) == sizeof(hipError_t));
SAME_VALUE(kHipSuccess, hipSuccess);
SAME_VALUE(kHipInvalidValue, hipErrorInvalidValue);
SAME_VALUE(kHipInvalidDeviceFunction, hipErrorInvalidDeviceFunction);
SAME_VALUE(kHipInvalidImage, hipErrorInvalidImage);
SAME_VALUE(kHipNoBinaryForGpu, hipErrorNoBinaryForGpu);
SAME_VALUE(kHipInvalidKernelFile, hipErrorInvalidKernelFile);
SAME_VALUE(kHipNotReady, hipErrorNotReady);
SAME_VALUE(kHipNotSupported, hipErrorNotSupported);
SAME_VALUE(kHipMemAttachGlobal, hipMemAttachGlobal);
SAME_VALUE(kHipHostRegisterPortable, hipHostRegisterPortable);
SAME_VALUE(kHipWaitUntilAtLeast, hipStreamWaitValueGte);
SAME_VALUE(kHipStreamNonBlocking, hipStreamNonBlocking);
SAME_VALUE(kHipCaptureModeRelaxed, hipStreamCaptureModeRelaxed);
SAME_VALUE(kHipCaptureStatusActive, hipStreamCaptureStatusActive);
SAME_VALUE(kHipPointerRangeStart, HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR);
SAME_VALUE(kHipPointerRangeSize, HIP_POINTER_ATTRIBUTE_RANGE_SIZE);
SAME_VALUE(kHipOutOfMemory, hipErrorOutOfMemory);
SAME_VALUE(kHipPoolReleaseThreshold, hipMemPoolAttrReleaseThreshold);
SAME_VALUE(kHipPoolReservedBytes, hipMemPoolAttrReservedMemCurrent);
SAME_VALUE(kHipPoolPeakReservedBytes, hipMemPoolAttrReservedMemHigh);
SAME_VALUE(kHipPoolUsedBytes, hipMemPoolAttrUsedMemCurrent);
SAME_VALUE(kHipPoolPeakUsedBytes, hipMemPoolAttrUsedMemHigh);

// A cast of a pointer is no constant expression, but the compiler can fold it.
#define SAME_HANDLE(ours, theirs) \
  static_assert(__builtin_constant_p(0) ? ours == reinterpret_cast<uptr>(theirs) : false)
SAME_HANDLE(kHipPerThreadStream, hipStreamPerThread);
SAME_HANDLE(kHipLaunchBuffer, HIP_LAUNCH_PARAM_BUFFER_POINTER);

#if HIP_VERSION_MAJOR > 5
SAME_VALUE(kHipLimitStackSize, hipLimitStackSize);
#endif

constexpr bool IsHip5 = HIP_VERSION_MAJOR < 6;
constexpr HipMemoryTypes MemoryTypes = IsHip5 ? kHip5MemoryTypes : kHip6MemoryTypes;
SAME_VALUE(MemoryTypes.host, hipMemoryTypeHost);
SAME_VALUE(MemoryTypes.device, hipMemoryTypeDevice);
SAME_VALUE(MemoryTypes.unified, hipMemoryTypeUnified);

static_assert(sizeof(HipFunctionAttributes) >= sizeof(hipFuncAttributes));
TYPES(HipIpcHandle, hipIpcMemHandle_t, SAME_SIZE);
TYPES(HipDim3, dim3, SAME_SIZE; NAMESAKE(x); NAMESAKE(y); NAMESAKE(z));
TYPES(HipPosition, hipPos, SAME_SIZE; NAMESAKE(x); NAMESAKE(y); NAMESAKE(z));
TYPES(HipExtent, hipExtent, SAME_SIZE; NAMESAKE(width); NAMESAKE(height); NAMESAKE(depth));
TYPES(HipLocation, hipMemLocation, SAME_SIZE; NAMESAKE(type); NAMESAKE(id));
TYPES(HipPitchedPointer, hipPitchedPtr, SAME_SIZE;
      NAMESAKE(ptr); NAMESAKE(pitch); FIELD(width, xsize); FIELD(height, ysize));
TYPES(HipStubLaunch, hipLaunchParams, SAME_SIZE;
      FIELD(function, func); FIELD(grid, gridDim); FIELD(block, blockDim);
      NAMESAKE(args); FIELD(shared, sharedMem); NAMESAKE(stream));
static_assert(sizeof(HipKernelParams) == sizeof(hipKernelNodeParams));
TYPES(HipKernelParams, hipKernelNodeParams,
      FIELD(block, blockDim); NAMESAKE(extra); FIELD(host_stub, func);
      FIELD(args, kernelParams));
TYPES(HipSetParams, hipMemsetParams, SAME_SIZE;
      NAMESAKE(dst); FIELD(element_size, elementSize); NAMESAKE(height);
      NAMESAKE(pitch); NAMESAKE(value); NAMESAKE(width));

#define BOX_SIDE(side) \
  FIELD(side.array, side##Array); FIELD(side.position, side##Pos); FIELD(side.memory, side##Ptr)
TYPES(HipCopy3D, hipMemcpy3DParms, SAME_SIZE;
      BOX_SIDE(src); BOX_SIDE(dst); NAMESAKE(extent); NAMESAKE(kind));

#define DRIVER_SIDE(side) \
  FIELD(side.x, side##XInBytes); FIELD(side.y, side##Y); FIELD(side.memory_type, side##MemoryType); \
  FIELD(side.host, side##Host); FIELD(side.device, side##Device); FIELD(side.array, side##Array); \
  FIELD(side.pitch, side##Pitch)
TYPES(HipDriverCopy2D, hip_Memcpy2D, SAME_SIZE;
      DRIVER_SIDE(src); DRIVER_SIDE(dst); FIELD(width, WidthInBytes); FIELD(height, Height));

#define DRIVER_SIDE_3D(side) \
  DRIVER_SIDE(side); FIELD(side.z, side##Z); FIELD(side.level, side##LOD); FIELD(side.height, side##Height)
using DriverCopy3D = HipDriverCopy3D<std::conditional_t<IsHip5, u32, uptr>>;
TYPES(DriverCopy3D, HIP_MEMCPY3D, SAME_SIZE;
      DRIVER_SIDE_3D(src); DRIVER_SIDE_3D(dst);
      FIELD(width, WidthInBytes); FIELD(height, Height); FIELD(depth, Depth));

// HipDriverSetParams is left out, as only the headers of HIP 6 have its type.
// graphs.cpp passes one to that version.
#if HIP_VERSION_MAJOR >= 7
SAME_HANDLE(kHipLegacyStream, hipStreamLegacy);
// HIP 5.2 has other numbers for these, but no call that takes them.
SAME_VALUE(HipNodeParams::kKernel, hipGraphNodeTypeKernel);
SAME_VALUE(HipNodeParams::kCopy, hipGraphNodeTypeMemcpy);
SAME_VALUE(HipNodeParams::kSet, hipGraphNodeTypeMemset);
SAME_VALUE(HipNodeParams::kHostFunction, hipGraphNodeTypeHost);
SAME_VALUE(HipNodeParams::kChildGraph, hipGraphNodeTypeGraph);
SAME_VALUE(HipNodeParams::kEventWait, hipGraphNodeTypeWaitEvent);
SAME_VALUE(HipNodeParams::kEventRecord, hipGraphNodeTypeEventRecord);
SAME_VALUE(HipNodeParams::kSemaphoreSignal, hipGraphNodeTypeExtSemaphoreSignal);
SAME_VALUE(HipNodeParams::kSemaphoreWait, hipGraphNodeTypeExtSemaphoreWait);
SAME_VALUE(HipNodeParams::kValueBatch, hipGraphNodeTypeBatchMemOp);
SAME_VALUE(HipNodeParams::kAllocation, hipGraphNodeTypeMemAlloc);
SAME_VALUE(HipNodeParams::kFree, hipGraphNodeTypeMemFree);
SAME_VALUE(HipBatchedCopy3D::Side::kPointer, hipMemcpyOperandTypePointer);
SAME_VALUE(HipValueOperation::kWait32, hipStreamMemOpWaitValue32);
SAME_VALUE(HipValueOperation::kWait64, hipStreamMemOpWaitValue64);
SAME_VALUE(HipValueOperation::kWrite32, hipStreamMemOpWriteValue32);
SAME_VALUE(HipValueOperation::kWrite64, hipStreamMemOpWriteValue64);

TYPES(HipModuleLaunch, hipFunctionLaunchParams, SAME_SIZE;
      NAMESAKE(function); FIELD(grid.x, gridDimX); FIELD(block.x, blockDimX);
      FIELD(shared, sharedMemBytes); FIELD(stream, hStream); FIELD(args, kernelParams));
TYPES(HipLaunchConfig<uptr>, hipLaunchConfig_t,
      FIELD(grid, gridDim); FIELD(block, blockDim); FIELD(shared, dynamicSmemBytes); NAMESAKE(stream));
TYPES(HipLaunchConfig<u32>, HIP_LAUNCH_CONFIG,
      FIELD(grid.x, gridDimX); FIELD(block.x, blockDimX); FIELD(shared, sharedMemBytes); FIELD(stream, hStream));
TYPES(HipPeerCopy3D, hipMemcpy3DPeerParms, SAME_SIZE;
      BOX_SIDE(src); BOX_SIDE(dst); FIELD(src.device, srcDevice); FIELD(dst.device, dstDevice);
      NAMESAKE(extent));
TYPES(HipBatchedCopy3D::Side, hipMemcpy3DOperand, SAME_SIZE;
      NAMESAKE(type); FIELD(ptr, op.ptr.ptr); FIELD(row_length, op.ptr.rowLength);
      FIELD(layer_height, op.ptr.layerHeight); FIELD(hint, op.ptr.locHint));
TYPES(HipBatchedCopy3D, hipMemcpy3DBatchOp, SAME_SIZE;
      NAMESAKE(src); NAMESAKE(dst); NAMESAKE(extent); FIELD(access_order, srcAccessOrder);
      NAMESAKE(flags));
TYPES(HipValueOperation, hipStreamBatchMemOpParams, SAME_SIZE;
      FIELD(type, operation); FIELD(address, waitValue.address); FIELD(address, writeValue.address));
TYPES(HipValueOperations, hipBatchMemOpNodeParams, SAME_SIZE;
      FIELD(context, ctx); NAMESAKE(count); FIELD(operations, paramArray); NAMESAKE(flags));
TYPES(HipAllocationParams, hipMemAllocNodeParams, SAME_SIZE;
      FIELD(pool_properties, poolProps); FIELD(accesses, accessDescs);
      FIELD(access_count, accessDescCount); FIELD(size, bytesize); FIELD(ptr, dptr));
TYPES(HipNodeParams, hipGraphNodeParams,
      NAMESAKE(type); FIELD(kernel.host_stub, kernel.func); FIELD(copy.params, memcpy.copyParams);
      FIELD(set, memset); FIELD(child, graph.graph); FIELD(allocation, alloc); FIELD(freed, free.dptr));
#endif
// clang-format on
// NOLINTEND(bugprone-macro-parentheses,bugprone-sizeof-expression)
