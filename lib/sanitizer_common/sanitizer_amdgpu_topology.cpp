//===-- sanitizer_amdgpu_topology.cpp -------------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Lists the HSA runtime's agents and pools.
//
//===----------------------------------------------------------------------===//

#include "sanitizer_common/sanitizer_amdgpu_topology.h"

#include "sanitizer_common/sanitizer_elf_module.h"
#include "sanitizer_common/sanitizer_hsa_calls.h"

// Unlike GetEnv, this sees what the program has set since it started.
extern "C" char *getenv(const char *name);

namespace __sanitizer {

AmdgpuTopology &GetAmdgpuTopology() {
  static AmdgpuTopology topology;
  return topology;
}

void AmdgpuTopology::Owners::Add(HsaHandle handle, DeviceId device) {
  if (count_ < ARRAY_SIZE(entries_))
    entries_[count_++] = {handle, device};
}

DeviceId AmdgpuTopology::Owners::Find(HsaHandle handle) const {
  for (uptr i = 0; i < count_; i++)
    if (entries_[i].handle == handle)
      return entries_[i].device;
  return kUnknownDevice;
}

HsaHandle AmdgpuTopology::Owners::FirstOf(DeviceId device) const {
  for (uptr i = 0; i < count_; i++)
    if (entries_[i].device == device)
      return entries_[i].handle;
  return 0;
}

void AmdgpuTopology::AddPool(HsaHandle pool, DeviceId device) {
  pools_.Add(pool, device);
  // A GPU's pools are views of the same memory, or far smaller than it.
  uptr size;
  if (device < kHostDevice &&
      !real::hsa_amd_memory_pool_get_info(pool, kHsaPoolSize, &size))
    vram_sizes_[device] = Max(vram_sizes_[device], size);
}

void AmdgpuTopology::AddAgent(HsaHandle agent) {
  u32 type;
  if (real::hsa_agent_get_info(agent, kHsaAgentDeviceType, &type))
    return;
  DeviceId device = kUnknownDevice;
  if (type == kHsaDeviceTypeCpu)
    device = kHostDevice;
  else if (type == kHsaDeviceTypeGpu && gpu_count_ < kHostDevice)
    device = gpu_count_++;
  agents_.Add(agent, device);
  real::hsa_amd_agent_iterate_memory_pools(
      agent,
      [](HsaHandle pool, void *owner) {
        GetAmdgpuTopology().AddPool(pool, *static_cast<DeviceId *>(owner));
        return kHsaSuccess;
      },
      &device);
}

void AmdgpuTopology::Discover() {
  agents_.Clear();
  pools_.Clear();
  gpu_count_ = 0;
  internal_memset(vram_sizes_, 0, sizeof(vram_sizes_));
  real::hsa_iterate_agents(
      [](HsaHandle agent, void *topology) {
        static_cast<AmdgpuTopology *>(topology)->AddAgent(agent);
        return kHsaSuccess;
      },
      this);

  runtime_is_instrumented_ = ElfModule::FindIf([](const ElfModule &module) {
    return HsaLibrary().Matches(module) && module.Imports("__asan_init");
  });
  // The flag kHsaAllocateExecutable was added to ROCr together with this
  // function. The version that ROCr reports did not change, so it cannot be
  // used to tell.
  can_unpack_ = ElfModule::FindIf([](const ElfModule &module) {
    return HsaLibrary().Matches(module) &&
           module.FindExport("hsa_amd_enable_logging");
  });
  const char *disabled = getenv("HSA_DISABLE_FRAGMENT_ALLOCATOR");
  carves_vram_blocks_ = !runtime_is_instrumented_ &&
                        !(disabled && !internal_strcmp(disabled, "1"));
}

}  // namespace __sanitizer
