// Asks the ROCm runtime about itself and the GPUs, in a process of its own.
// Usage: probe LIBRARY...   It uses the first that loads, and prints lines of
// the form KEY VALUE, which machine.cpp reads.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include <array>
#include <cstdint>
#include <cstdio>

#include <dlfcn.h>

#define HSA(Name) reinterpret_cast<decltype(&(Name))>(dlsym(Library, #Name))

namespace {

void *Library;
hsa_agent_t Cpu;

void printFileOf(const char *Key, const char *Symbol) {
  Dl_info Place{};
  if (void *Address = dlsym(Library, Symbol);
      Address && dladdr(Address, &Place))
    std::printf("%s %s\n", Key, Place.dli_fname);
}

bool isOfType(hsa_agent_t Agent, hsa_device_type_t Wanted) {
  hsa_device_type_t Type{};
  return !HSA(hsa_agent_get_info)(Agent, HSA_AGENT_INFO_DEVICE, &Type) &&
         Type == Wanted;
}

hsa_status_t findCpu(hsa_agent_t Agent, void * /*Data*/) {
  Cpu = Agent;
  return isOfType(Agent, HSA_DEVICE_TYPE_CPU) ? HSA_STATUS_INFO_BREAK
                                              : HSA_STATUS_SUCCESS;
}

hsa_status_t printTarget(hsa_isa_t Isa, void * /*Data*/) {
  std::array<char, 256> Name{};
  std::uint32_t Length = 0;
  HSA(hsa_isa_get_info_alt)(Isa, HSA_ISA_INFO_NAME_LENGTH, &Length);
  if (Length < Name.size())
    HSA(hsa_isa_get_info_alt)(Isa, HSA_ISA_INFO_NAME, Name.data());
  std::printf("target %s\n", Name.data());
  return HSA_STATUS_INFO_BREAK;
}

hsa_status_t printVram(hsa_amd_memory_pool_t Pool, void * /*Data*/) {
  const auto Ask = HSA(hsa_amd_memory_pool_get_info);
  hsa_amd_segment_t Segment{};
  std::size_t Size = 0;
  if (Ask(Pool, HSA_AMD_MEMORY_POOL_INFO_SEGMENT, &Segment) ||
      Segment != HSA_AMD_SEGMENT_GLOBAL ||
      Ask(Pool, HSA_AMD_MEMORY_POOL_INFO_SIZE, &Size))
    return HSA_STATUS_SUCCESS;
  hsa_amd_memory_pool_access_t Access{};
  HSA(hsa_amd_agent_memory_pool_get_info)(
      Cpu, Pool, HSA_AMD_AGENT_MEMORY_POOL_INFO_ACCESS, &Access);
  std::printf("vram %zu\nbar %s\n", Size,
              Access == HSA_AMD_MEMORY_POOL_ACCESS_NEVER_ALLOWED ? "small"
                                                                 : "large");
  return HSA_STATUS_INFO_BREAK;
}

hsa_status_t printGpu(hsa_agent_t Agent, void * /*Data*/) {
  if (!isOfType(Agent, HSA_DEVICE_TYPE_GPU))
    return HSA_STATUS_SUCCESS;
  std::array<char, 65> Name{};
  HSA(hsa_agent_get_info)(
      Agent, static_cast<hsa_agent_info_t>(HSA_AMD_AGENT_INFO_PRODUCT_NAME),
      Name.data());
  std::printf("gpu %s\n", Name.data());
  HSA(hsa_agent_iterate_isas)(Agent, printTarget, nullptr);
  HSA(hsa_amd_agent_iterate_memory_pools)(Agent, printVram, nullptr);
  return HSA_STATUS_SUCCESS;
}

void printVersions() {
  // The headers before ROCm 6.1 lack it, and so do those runtimes.
  constexpr int ExtensionMinor = 0x208;
  const auto Ask = reinterpret_cast<hsa_status_t (*)(int, void *)>(
      dlsym(Library, "hsa_system_get_info"));
  if (std::uint16_t Minor = 0; !Ask(ExtensionMinor, &Minor))
    std::printf("extension %u\n", Minor);
  const auto AskHip =
      reinterpret_cast<int (*)(int *)>(dlsym(Library, "hipRuntimeGetVersion"));
  if (int Version = 0; AskHip && !AskHip(&Version))
    std::printf("hip-version %d\n", Version);
}

} // namespace

int main(int Argc, char **Argv) {
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  for (int I = 1; I < Argc && !Library; ++I)
    Library = dlopen(Argv[I], RTLD_NOW);
  if (!Library || !HSA(hsa_init)) {
    std::printf("cannot load the ROCm runtime: %s\n", dlerror());
    return 1;
  }
  printFileOf("hip", "hipMalloc");
  printFileOf("hsa", "hsa_init");
  if (const hsa_status_t Status = HSA(hsa_init)()) {
    std::printf("hsa_init fails with status %#x\n", Status);
    return 1;
  }
  HSA(hsa_iterate_agents)(findCpu, nullptr);
  HSA(hsa_iterate_agents)(printGpu, nullptr);
  printVersions();
}
