// What the runtime declares of HSA by hand agrees with the stack's own headers.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %cxx -std=c++17 -fsyntax-only -I%source_root/lib -I%compiler_rt_lib \
// RUN:   %hsa_include %s %if !rocm-5.2 %{ -DFROM_ROCM_6 %} %if rocm-7 %{ -DFROM_ROCM_7 %}

#include "same_layout.h"
#include "sanitizer_common/sanitizer_hsa_types.h"

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>
#include <hsa/hsa_ven_amd_loader.h>

#include <type_traits>

using namespace __sanitizer;

SAME_VALUE(kHsaSuccess, HSA_STATUS_SUCCESS);
SAME_VALUE(kHsaError, HSA_STATUS_ERROR);
SAME_VALUE(kHsaInvalidArgument, HSA_STATUS_ERROR_INVALID_ARGUMENT);
SAME_VALUE(kHsaInvalidAllocation, HSA_STATUS_ERROR_INVALID_ALLOCATION);
SAME_VALUE(kHsaOutOfResources, HSA_STATUS_ERROR_OUT_OF_RESOURCES);
SAME_VALUE(kHsaNotInitialized, HSA_STATUS_ERROR_NOT_INITIALIZED);
SAME_VALUE(kHsaIncompatibleArguments, HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS);

SAME_VALUE(kHsaSystemVersionMajor, HSA_SYSTEM_INFO_VERSION_MAJOR);
SAME_VALUE(kHsaSystemVersionMinor, HSA_SYSTEM_INFO_VERSION_MINOR);
SAME_VALUE(kHsaAgentDeviceType, HSA_AGENT_INFO_DEVICE);
SAME_VALUE(kHsaPoolSize, HSA_AMD_MEMORY_POOL_INFO_SIZE);
SAME_VALUE(kHsaDeviceTypeCpu, HSA_DEVICE_TYPE_CPU);
SAME_VALUE(kHsaDeviceTypeGpu, HSA_DEVICE_TYPE_GPU);
SAME_VALUE(kHsaSystemSvmAccessibleByDefault,
           HSA_AMD_SYSTEM_INFO_SVM_ACCESSIBLE_BY_DEFAULT);
SAME_VALUE(kHsaPoolGlobalFlags, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS);
SAME_VALUE(kHsaPoolIsFineGrained, HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED);
SAME_VALUE(kHsaSymbolVariableSize, HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_SIZE);
SAME_VALUE(kHsaSymbolVariableAddress,
           HSA_EXECUTABLE_SYMBOL_INFO_VARIABLE_ADDRESS);
SAME_VALUE(kHsaConditionNotEqual, HSA_SIGNAL_CONDITION_NE);
SAME_VALUE(kHsaPacketSize, sizeof(hsa_kernel_dispatch_packet_t));

SAME_VALUE(HsaEvent::kMemoryFault, HSA_AMD_GPU_MEMORY_FAULT_EVENT);
SAME_VALUE(HsaEvent::kNotPresent, HSA_AMD_MEMORY_FAULT_PAGE_NOT_PRESENT);
SAME_VALUE(HsaEvent::kReadOnly, HSA_AMD_MEMORY_FAULT_READ_ONLY);
SAME_VALUE(HsaEvent::kNoExecute, HSA_AMD_MEMORY_FAULT_NX);
SAME_VALUE(HsaEvent::kHostOnly, HSA_AMD_MEMORY_FAULT_HOST_ONLY);
SAME_VALUE(HsaEvent::kDramEcc, HSA_AMD_MEMORY_FAULT_DRAMECC);
SAME_VALUE(HsaEvent::kImprecise, HSA_AMD_MEMORY_FAULT_IMPRECISE);
SAME_VALUE(HsaEvent::kSramEcc, HSA_AMD_MEMORY_FAULT_SRAMECC);
SAME_VALUE(HsaEvent::kHang, u32(HSA_AMD_MEMORY_FAULT_HANG));

#define LOADER_INFO(name) HSA_VEN_AMD_LOADER_LOADED_CODE_OBJECT_INFO_##name
SAME_VALUE(HsaLoader::kExtension, HSA_EXTENSION_AMD_LOADER);
SAME_VALUE(HsaLoader::kAgent, LOADER_INFO(AGENT));
SAME_VALUE(HsaLoader::kImage, LOADER_INFO(CODE_OBJECT_STORAGE_MEMORY_BASE));
SAME_VALUE(HsaLoader::kImageSize, LOADER_INFO(CODE_OBJECT_STORAGE_MEMORY_SIZE));
SAME_VALUE(HsaLoader::kLoadBias, LOADER_INFO(LOAD_DELTA));
SAME_VALUE(HsaLoader::kLoadBase, LOADER_INFO(LOAD_BASE));
SAME_VALUE(HsaLoader::kLoadSize, LOADER_INFO(LOAD_SIZE));
SAME_VALUE(HsaLoader::kUriLength, LOADER_INFO(URI_LENGTH));
SAME_VALUE(HsaLoader::kUri, LOADER_INFO(URI));

#ifdef FROM_ROCM_6
SAME_VALUE(kHsaSystemExtensionMajor, HSA_AMD_SYSTEM_INFO_EXT_VERSION_MAJOR);
SAME_VALUE(kHsaSystemExtensionMinor, HSA_AMD_SYSTEM_INFO_EXT_VERSION_MINOR);
SAME_VALUE(kHsaAgentMemoryAvailable, HSA_AMD_AGENT_INFO_MEMORY_AVAIL);
#endif

#ifdef FROM_ROCM_7
SAME_VALUE(kHsaReservationIsPlainMemory, HSA_AMD_VMEM_ADDRESS_NO_REGISTER);
SAME_VALUE(HsaEvent::kSystemShutdown, HSA_AMD_SYSTEM_SHUTDOWN_EVENT);
#endif

SAME_FIELD(HsaEvent, type, hsa_amd_event_t, event_type);
SAME_FIELD(HsaEvent, agent, hsa_amd_event_t, memory_fault.agent);
SAME_FIELD(HsaEvent, address, hsa_amd_event_t, memory_fault.virtual_address);
SAME_FIELD(HsaEvent, reasons, hsa_amd_event_t, memory_fault.fault_reason_mask);

SAME_FIELD(HsaPointerInfo, size, hsa_amd_pointer_info_t, size);
SAME_FIELD(HsaPointerInfo, type, hsa_amd_pointer_info_t, type);
SAME_FIELD(HsaPointerInfo, agent_base, hsa_amd_pointer_info_t,
           agentBaseAddress);
SAME_FIELD(HsaPointerInfo, host_base, hsa_amd_pointer_info_t, hostBaseAddress);
SAME_FIELD(HsaPointerInfo, size_in_bytes, hsa_amd_pointer_info_t, sizeInBytes);

SAME_FIELD(HsaIpcHandle, words, hsa_amd_ipc_memory_t, handle);

SAME_FIELD(HsaPitchedPointer, base, hsa_pitched_ptr_t, base);
SAME_FIELD(HsaPitchedPointer, pitch, hsa_pitched_ptr_t, pitch);
SAME_FIELD(HsaPitchedPointer, slice, hsa_pitched_ptr_t, slice);

SAME_FIELD(HsaDim3, x, hsa_dim3_t, x);
SAME_FIELD(HsaDim3, y, hsa_dim3_t, y);
SAME_FIELD(HsaDim3, z, hsa_dim3_t, z);

SAME_FIELD(HsaQueue, ring, hsa_queue_t, base_address);
SAME_FIELD(HsaQueue, doorbell, hsa_queue_t, doorbell_signal);
SAME_FIELD(HsaQueue, packet_count, hsa_queue_t, size);

using Loader = hsa_ven_amd_loader_1_01_pfn_t;
SAME_FIELD(HsaLoader, iterate, Loader,
           hsa_ven_amd_loader_executable_iterate_loaded_code_objects);
SAME_FIELD(HsaLoader, get_info, Loader,
           hsa_ven_amd_loader_loaded_code_object_get_info);

// NOLINTBEGIN(misc-redundant-expression): it holds of some instances only.
// Whether a value of one type is passed and read as one of the other.
template <class Ours, class Theirs>
constexpr bool Agree =
    sizeof(Ours) == sizeof(Theirs) && !std::is_pointer_v<Ours> &&
    !std::is_pointer_v<Theirs> && !std::is_floating_point_v<Theirs>;

template <class Ours, class Theirs>
constexpr bool Agree<Ours *, Theirs *> =
    Agree<std::remove_const_t<Ours>, std::remove_const_t<Theirs>>;

template <> constexpr bool Agree<void, void> = true;
// The caller says how many of its fields it has.
template <> constexpr bool Agree<HsaPointerInfo, hsa_amd_pointer_info_t> = true;
// Ours is the start of theirs.
template <> constexpr bool Agree<HsaQueue, hsa_queue_t> = true;

template <class OurResult, class... Ours, class TheirResult, class... Theirs>
constexpr bool Agree<OurResult(Ours...), TheirResult(Theirs...)> =
    Agree<OurResult, TheirResult> && (Agree<Ours, Theirs> && ...);
// NOLINTEND(misc-redundant-expression)

static_assert(
    Agree<
        decltype(HsaLoader::iterate),
        decltype(Loader::
                     hsa_ven_amd_loader_executable_iterate_loaded_code_objects)>);
static_assert(
    Agree<decltype(HsaLoader::get_info),
          decltype(Loader::hsa_ven_amd_loader_loaded_code_object_get_info)>);

// A qualified name finds these only if the headers do not declare it.
namespace fallback {
struct Absent {};
#define HSA_FUNCTION(name, parameters) extern Absent name;
#include "sanitizer_common/sanitizer_hsa_functions.inc"
#undef HSA_FUNCTION
} // namespace fallback
using namespace fallback;

#ifdef FROM_ROCM_7
template <class Ours> constexpr bool Agree<Ours, Absent> = false;
#else
template <class Ours> constexpr bool Agree<Ours, Absent> = true;
#endif

#define HSA_FUNCTION(name, parameters)                                         \
  static_assert(Agree<HsaStatus parameters, decltype(::name)>, #name);
#include "sanitizer_common/sanitizer_hsa_functions.inc"
#undef HSA_FUNCTION
