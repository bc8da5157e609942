// What the simulator declares by hand agrees with the headers of a newer Linux and
// ROCr. No header describes the legacy IPC requests, or PM4 and SDMA packets.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// REQUIRES: rocm-7
// RUN: %cxx -std=c++20 -fsyntax-only -I%source_root/tools/sim -DNEWER_HEADERS %s

// The linter has only the build machine's headers.
#ifdef NEWER_HEADERS

#include "driver/kfd_abi.h"
#include "queues/aql_packets.h"
#include "same_layout.h"

#include <hsa/hsa_ext_amd.h>
#include <linux/kfd_sysfs.h>

using namespace sim::aql;
using namespace sim::kfd;

static_assert(majorVersion == KFD_IOCTL_MAJOR_VERSION);
static_assert(minorVersion <= KFD_IOCTL_MINOR_VERSION);
static_assert(queueTypeSdmaByEngine == KFD_IOC_QUEUE_TYPE_SDMA_BY_ENG_ID);

static_assert(AqlDoorbells == HSA_CAP_DOORBELL_TYPE_2_0
                                  << HSA_CAP_DOORBELL_TYPE_TOTALBITS_SHIFT);
static_assert(SramEcc == HSA_CAP_SRAM_EDCSUPPORTED);
static_assert(SvmApi == HSA_CAP_SVMAPI_SUPPORTED);
static_assert(DebugFirmware == HSA_CAP_TRAP_DEBUG_FIRMWARE_SUPPORTED);
static_assert(SystemHeap == HSA_MEM_HEAP_TYPE_SYSTEM);
static_assert(VisibleVram == HSA_MEM_HEAP_TYPE_FB_PUBLIC);
static_assert(HiddenVram == HSA_MEM_HEAP_TYPE_FB_PRIVATE);
static_assert(Pcie == HSA_IOLINK_TYPE_PCIEXPRESS);
static_assert(Xgmi == HSA_IOLINK_TYPE_XGMI);

#define EXPECT_EXCEPTION(ours, theirs)                                         \
  static_assert(maskOf(Exception::ours) == KFD_EC_MASK(theirs))

EXPECT_EXCEPTION(Trap, EC_QUEUE_WAVE_TRAP);
EXPECT_EXCEPTION(ApertureViolation, EC_QUEUE_WAVE_APERTURE_VIOLATION);
EXPECT_EXCEPTION(Dimensions, EC_QUEUE_PACKET_DISPATCH_DIM_INVALID);
EXPECT_EXCEPTION(GroupMemory,
                 EC_QUEUE_PACKET_DISPATCH_GROUP_SEGMENT_SIZE_INVALID);
EXPECT_EXCEPTION(Code, EC_QUEUE_PACKET_DISPATCH_CODE_INVALID);
EXPECT_EXCEPTION(PacketFormat, EC_QUEUE_PACKET_UNSUPPORTED);
EXPECT_EXCEPTION(WorkgroupSize,
                 EC_QUEUE_PACKET_DISPATCH_WORK_GROUP_SIZE_INVALID);

// A request's code includes the size of its arguments.
static_assert(AMDKFD_IOWR(exportDmabuf, ExportDmabufArgs) ==
              AMDKFD_IOC_EXPORT_DMABUF);
SAME_FIELD(ExportDmabufArgs, handle, kfd_ioctl_export_dmabuf_args, handle);
SAME_FIELD(ExportDmabufArgs, flags, kfd_ioctl_export_dmabuf_args, flags);
SAME_FIELD(ExportDmabufArgs, fd, kfd_ioctl_export_dmabuf_args, dmabuf_fd);

static_assert(AMDKFD_IOWR(runtimeEnable, RuntimeEnableArgs) ==
              AMDKFD_IOC_RUNTIME_ENABLE);
static_assert(RuntimeEnableArgs::enable == KFD_RUNTIME_ENABLE_MODE_ENABLE_MASK);
SAME_FIELD(RuntimeEnableArgs, mode, kfd_ioctl_runtime_enable_args, mode_mask);
SAME_FIELD(RuntimeEnableArgs, capabilities, kfd_ioctl_runtime_enable_args,
           capabilities_mask);

SAME_FIELD(SaveAreaHeader, exceptionsAddress, kfd_context_save_area_header,
           err_payload_addr);
SAME_FIELD(SaveAreaHeader, exceptionEvent, kfd_context_save_area_header,
           err_event_id);

SAME_FIELD(EventData, memoryFault, kfd_event_data, memory_exception_data);
SAME_FIELD(EventData, lastAge, kfd_event_data,
           signal_event_data.last_event_age);
SAME_FIELD(EventData, id, kfd_event_data, event_id);

using Barrier = hsa_amd_barrier_value_packet_t;
SAME_VALUE(BarrierValue, HSA_AMD_PACKET_TYPE_BARRIER_VALUE);
SAME_FIELD(AnyPacket, vendorFormat, Barrier, header.AmdFormat);
SAME_FIELD(AnyPacket, completion, Barrier, completion_signal);
SAME_FIELD(BarrierValuePacket, signal, Barrier, signal);
SAME_FIELD(BarrierValuePacket, value, Barrier, value);
SAME_FIELD(BarrierValuePacket, mask, Barrier, mask);
SAME_FIELD(BarrierValuePacket, condition, Barrier, cond);

#endif
