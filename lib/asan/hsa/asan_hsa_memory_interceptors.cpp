//===-- asan_hsa_memory_interceptors.cpp ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Interceptors of the HSA calls that allocate, free and describe memory.
//
//===----------------------------------------------------------------------===//

#include "asan/core/asan_blocks.h"
#include "asan/core/asan_bounds_table.h"
#include "asan/core/asan_device_chunk.h"
#include "asan/core/asan_rocm_interceptor.h"
#include "asan/core/asan_vram_cost.h"
#include "asan/hsa/asan_hsa_blocks.h"
#include "sanitizer_common/sanitizer_amdgpu_topology.h"

using namespace __asan;

HSA_INTERCEPTOR(hsa_amd_memory_pool_allocate, HsaHandle pool, uptr size,
                u32 flags, void **ptr) {
  AsanInitFromRtl();
  if (!ptr)
    return real::hsa_amd_memory_pool_allocate(pool, size, flags, ptr);
  GET_STACK_TRACE_DEVICE;
  return AllocateDeviceBlock(HsaFunction::hsa_amd_memory_pool_allocate, pool,
                             size, flags, ptr, stack, GET_CALLER_PC());
}

HSA_INTERCEPTOR(hsa_memory_allocate, HsaHandle region, uptr size, void **ptr) {
  AsanInitFromRtl();
  if (!ptr)
    return real::hsa_memory_allocate(region, size, ptr);
  GET_STACK_TRACE_DEVICE;
  return AllocateDeviceBlock(HsaFunction::hsa_memory_allocate, region, size,
                             /*pool_flags=*/0, ptr, stack, GET_CALLER_PC());
}

HSA_INTERCEPTOR(hsa_amd_memory_pool_free, void *ptr) {
  AsanInitFromRtl();
  GET_STACK_TRACE_DEVICE;
  return FreeDeviceBlock(real::hsa_amd_memory_pool_free, ptr, &stack);
}

HSA_INTERCEPTOR(hsa_memory_free, void *ptr) {
  AsanInitFromRtl();
  GET_STACK_TRACE_DEVICE;
  return FreeDeviceBlock(real::hsa_memory_free, ptr, &stack);
}

// Returns the pointer to pass to a call that needs an allocation's base and
// changes ROCr's state for it. The block is marked as kAltered.
static const void *BaseToAlter(const void *ptr) {
  DeviceBlock block;
  if (!FindAllocationAt(ptr, &block))
    return HideFromRuntime(ptr);
  GetDeviceAllocator().AddFlags(block.beg, DeviceBlock::kAltered);
  GetDeviceAllocator().WithLock(
      [&](const AsanDeviceAllocator::Registry &registry) {
        if (const DeviceBlock *altered = registry.Find(block.beg))
          UpdateBoundsForPeers(*altered);
      });
  return reinterpret_cast<const void *>(block.MemoryBeg());
}

HSA_INTERCEPTOR(hsa_amd_agents_allow_access, u32 agent_count,
                const HsaHandle *agents, const u32 *flags, const void *ptr) {
  HSA_INTERCEPTOR_ENTER(hsa_amd_agents_allow_access);
  return real::hsa_amd_agents_allow_access(agent_count, agents, flags,
                                           BaseToAlter(ptr));
}

HSA_INTERCEPTOR(hsa_amd_pointer_info_set_userdata, const void *ptr,
                void *userdata) {
  HSA_INTERCEPTOR_ENTER(hsa_amd_pointer_info_set_userdata);
  return real::hsa_amd_pointer_info_set_userdata(BaseToAlter(ptr), userdata);
}

HSA_INTERCEPTOR(hsa_agent_get_info, HsaHandle agent, u32 attribute,
                void *value) {
  HSA_INTERCEPTOR_ENTER(hsa_agent_get_info);
  const HsaStatus status = real::hsa_agent_get_info(agent, attribute, value);
  if (status == kHsaSuccess && attribute == kHsaAgentMemoryAvailable &&
      DeviceChecksAreOn())
    *static_cast<u64 *>(value) +=
        BytesHeldByQuarantine(GetAmdgpuTopology().DeviceOfAgent(agent));
  return status;
}
