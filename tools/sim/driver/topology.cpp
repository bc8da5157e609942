// The simulated machine as sysfs describes it: one CPU node, then the GPUs.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "driver/topology.h"

#include "driver/kfd_abi.h"
#include "driver/system.h"

#include <unistd.h>

#include <initializer_list>
#include <utility>
#include <vector>

namespace sim {
namespace {

constexpr uint32_t firstGpuId = 0x1000;
constexpr unsigned cpuNode = 0;
constexpr uint64_t computeUnits = 8;
constexpr unsigned cacheLevels = 2;

std::string
lines(std::initializer_list<std::pair<const char *, uint64_t>> properties) {
  std::string text;
  for (const auto &[name, value] : properties)
    text += std::string(name) + " " + std::to_string(value) + "\n";
  return text;
}

/// The nodes that a node has a link to. The runtimes take the missing link from
/// the CPU to mean a small BAR.
std::vector<unsigned> neighbours(const Settings &settings, unsigned node) {
  std::vector<unsigned> result;
  if (node == cpuNode && settings.SmallBar)
    return result;
  for (unsigned other = 0; other <= settings.Gpus; ++other)
    if (other != node)
      result.push_back(other);
  return result;
}

// Each number below is named by the property beside it.

uint64_t firstSimdId(unsigned node) { return 0x80000000 + node * 0x1000; }

std::string cpuProperties(const Settings &settings) {
  return lines({{"cpu_cores_count", sysconf(_SC_NPROCESSORS_ONLN)},
                {"simd_count", 0},
                {"mem_banks_count", 1},
                {"caches_count", 0},
                {"io_links_count", neighbours(settings, cpuNode).size()},
                {"p2p_links_count", 0},
                {"cpu_core_id_base", 0},
                {"max_engine_clk_ccompute", 2000}});
}

std::string gpuProperties(const Settings &settings, unsigned node) {
  const bool inHive = settings.Gpus > 1;
  const bool radeon = settings.Model == Arch::Gfx1030;
  const uint64_t simdsPerComputeUnit = radeon ? 2 : 4;
  return lines({{"cpu_cores_count", 0},
                {"simd_count", computeUnits * simdsPerComputeUnit},
                {"mem_banks_count", 1},
                {"caches_count", cacheLevels},
                {"io_links_count", neighbours(settings, node).size()},
                {"p2p_links_count", 0},
                {"simd_id_base", firstSimdId(node)},
                {"max_waves_per_simd", radeon ? 16 : 8},
                {"lds_size_in_kb", 64},
                {"num_gws", 64},
                {"wave_front_size", radeon ? 32 : 64},
                {"array_count", 1},
                {"simd_arrays_per_engine", 1},
                {"cu_per_simd_array", computeUnits},
                {"simd_per_cu", simdsPerComputeUnit},
                {"max_slots_scratch_cu", 32},
                {"gfx_target_version", radeon ? 100300 : 90010},
                {"vendor_id", 0x1002},
                {"device_id", radeon ? 0x73bf : 0x740f},
                {"location_id", node << 8},
                {"domain", 0},
                {"drm_render_minor", firstRenderMinor + node - 1},
                {"hive_id", inHive},
                {"num_sdma_engines", 2},
                {"num_sdma_xgmi_engines", inHive ? 3 : 0},
                {"num_sdma_queues_per_engine", 8},
                {"num_cp_queues", 24},
                {"max_engine_clk_fcompute", 1700},
                {"fw_version", 78},
                {"capability", kfd::AqlDoorbells | (radeon ? 0 : kfd::SramEcc) |
                                   kfd::SvmApi | kfd::DebugFirmware},
                {"sdma_fw_version", 8},
                {"unique_id", node},
                {"num_xcc", 1}});
}

std::string memoryProperties(const Settings &settings, unsigned node) {
  const kfd::HeapType vram =
      settings.SmallBar ? kfd::HiddenVram : kfd::VisibleVram;
  const bool cpu = node == cpuNode;
  return lines({{"heap_type", cpu ? kfd::SystemHeap : vram},
                {"size_in_bytes", cpu ? sysconf(_SC_PHYS_PAGES) * pageSize
                                      : vramBytes(settings)},
                {"flags", 0},
                {"width", cpu ? 64 : 4096},
                {"mem_clk_max", 1600}});
}

std::string cacheProperties(unsigned node, unsigned level) {
  return lines({{"processor_id_low", firstSimdId(node)},
                {"level", level},
                {"size", level == 1 ? 16 : 8192},
                {"cache_line_size", 64},
                {"type", 9}, // Data, of a compute unit.
                {"sibling_map", 1}});
}

std::string linkProperties(unsigned from, unsigned to) {
  const bool peers = from != cpuNode && to != cpuNode;
  return lines({{"type", peers ? kfd::Xgmi : kfd::Pcie},
                {"node_from", from},
                {"node_to", to},
                {"weight", peers ? 15 : 20},
                {"min_bandwidth", peers ? 50000 : 32000},
                {"max_bandwidth", peers ? 50000 : 32000},
                {"flags", 1}}); // Enabled, with atomics.
}

std::string numbered(const char *folder, size_t index) {
  return folder + ("/" + std::to_string(index)) + "/";
}

std::optional<std::string> nodeFile(const Settings &settings, unsigned node,
                                    std::string_view path) {
  const bool cpu = node == cpuNode;
  if (path == "gpu_id")
    return std::to_string(cpu ? 0 : gpuId(node - 1)) + "\n";
  if (path == "properties")
    return cpu ? cpuProperties(settings) : gpuProperties(settings, node);
  if (path == "mem_banks/0/properties")
    return memoryProperties(settings, node);
  for (unsigned cache = 0; !cpu && cache < cacheLevels; ++cache)
    if (path == numbered("caches", cache) + "properties")
      return cacheProperties(node, cache + 1);
  const std::vector<unsigned> linked = neighbours(settings, node);
  for (size_t link = 0; link < linked.size(); ++link)
    if (path == numbered("io_links", link) + "properties")
      return linkProperties(node, linked[link]);
  return std::nullopt;
}

} // namespace

uint32_t gpuId(unsigned gpu) { return firstGpuId + gpu; }

unsigned gpuWithId(const Settings &settings, uint32_t id) {
  if (id - firstGpuId >= settings.Gpus)
    refuse(EINVAL);
  return id - firstGpuId;
}

uint64_t vramBytes(const Settings &settings) {
  constexpr uint64_t mebibyte = 1 << 20;
  return settings.VramMb * mebibyte;
}

std::optional<std::string> topologyFile(const Settings &settings,
                                        std::string_view path) {
  if (path == "generation_id")
    return "1\n";
  if (path == "system_properties")
    return lines(
        {{"platform_oem", 0}, {"platform_id", 0}, {"platform_rev", 0}});
  for (unsigned node = 0; node <= settings.Gpus; ++node)
    if (const std::string folder = numbered("nodes", node);
        path.starts_with(folder))
      return nodeFile(settings, node, path.substr(folder.size()));
  return std::nullopt;
}

} // namespace sim
