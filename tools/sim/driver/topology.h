// The simulated machine as sysfs describes it: one CPU node, then the GPUs.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef AMDGPU_SIM_DRIVER_TOPOLOGY_H
#define AMDGPU_SIM_DRIVER_TOPOLOGY_H

#include "settings.h"

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace sim {

using amdgpu_sim::Arch;
using amdgpu_sim::MaxGpus;
using amdgpu_sim::Settings;

inline constexpr std::string_view topologyRoot =
    "/sys/devices/virtual/kfd/kfd/topology/";
inline constexpr unsigned firstRenderMinor = 128;

inline constexpr uint64_t apertureSize = uint64_t{1} << 32;
inline constexpr uint64_t ldsAperture = uint64_t{1} << 48;
inline constexpr uint64_t scratchAperture = uint64_t{2} << 48;

/// Inside the simulator a GPU is an index from zero. Requests name it by id.
uint32_t gpuId(unsigned gpu);
/// Refuses an id that no GPU has.
unsigned gpuWithId(const Settings &settings, uint32_t id);

uint64_t vramBytes(const Settings &settings);

/// The text of a file, by its path below topologyRoot.
std::optional<std::string> topologyFile(const Settings &settings,
                                        std::string_view path);

} // namespace sim

#endif
