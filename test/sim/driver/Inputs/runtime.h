// A running ROCr, with its agents and pools found.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#ifndef TEST_SIM_DRIVER_RUNTIME_H
#define TEST_SIM_DRIVER_RUNTIME_H

#include "modes.h"

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include <algorithm>
#include <cstdint>
#include <vector>

using Bytes = std::vector<uint8_t>;

inline Bytes pattern(size_t size, unsigned seed = 0) {
  constexpr unsigned prime = 251;
  Bytes bytes(size);
  for (size_t i = 0; i < size; ++i)
    bytes[i] = (i + seed) % prime;
  return bytes;
}

inline hsa_signal_t newSignal(hsa_signal_value_t value = 1) {
  hsa_signal_t signal;
  OK(hsa_signal_create(value, 0, nullptr, &signal));
  return signal;
}

inline void waitForZero(hsa_signal_t signal) {
  while (hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_EQ, 0,
                                   UINT64_MAX, HSA_WAIT_STATE_BLOCKED) != 0) {
  }
}

inline uint8_t *allocate(hsa_amd_memory_pool_t pool, size_t size) {
  void *block = nullptr;
  OK(hsa_amd_memory_pool_allocate(pool, size, 0, &block));
  return static_cast<uint8_t *>(block);
}

struct Runtime {
  struct Device {
    hsa_agent_t agent;
    hsa_amd_memory_pool_t pool;
  };
  Device cpu{};
  std::vector<Device> gpus;

  Runtime() {
    OK(hsa_init());
    OK(hsa_iterate_agents(addDevice, this));
    EXPECT(!gpus.empty());
  }
  Runtime(const Runtime &) = delete;
  Runtime &operator=(const Runtime &) = delete;
  ~Runtime() { OK(hsa_shut_down()); }

  uint8_t *vram(size_t size, unsigned gpu = 0) const {
    return allocate(gpus[gpu].pool, size);
  }

  uint8_t *pinned(size_t size) const {
    uint8_t *block = allocate(cpu.pool, size);
    std::vector<hsa_agent_t> agents;
    agents.reserve(gpus.size());
    for (const Device &gpu : gpus)
      agents.push_back(gpu.agent);
    OK(hsa_amd_agents_allow_access(agents.size(), agents.data(), nullptr,
                                   block));
    return block;
  }

  /// Gives the addresses to a copy engine, whatever they are.
  void copy(void *to, const void *from, size_t size, unsigned gpu = 0) const {
    const hsa_signal_t done = newSignal();
    OK(hsa_amd_memory_async_copy(to, gpus[gpu].agent, from, cpu.agent, size, 0,
                                 nullptr, done));
    waitForZero(done);
    OK(hsa_signal_destroy(done));
  }

  void write(void *to, const Bytes &bytes, unsigned gpu = 0) const {
    uint8_t *staging = pinned(bytes.size());
    std::copy(bytes.begin(), bytes.end(), staging);
    copy(to, staging, bytes.size(), gpu);
    OK(hsa_amd_memory_pool_free(staging));
  }

  Bytes read(const void *from, size_t size, unsigned gpu = 0) const {
    uint8_t *staging = pinned(size);
    copy(staging, from, size, gpu);
    Bytes bytes(staging, staging + size);
    OK(hsa_amd_memory_pool_free(staging));
    return bytes;
  }

private:
  static hsa_status_t takeGlobalPool(hsa_amd_memory_pool_t pool, void *result) {
    hsa_amd_segment_t segment;
    OK(hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_SEGMENT,
                                    &segment));
    if (segment != HSA_AMD_SEGMENT_GLOBAL)
      return HSA_STATUS_SUCCESS;
    *static_cast<hsa_amd_memory_pool_t *>(result) = pool;
    return HSA_STATUS_INFO_BREAK;
  }

  static hsa_status_t addDevice(hsa_agent_t agent, void *self) {
    auto &runtime = *static_cast<Runtime *>(self);
    hsa_device_type_t type;
    OK(hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type));
    Device device{agent, {}};
    hsa_amd_agent_iterate_memory_pools(agent, takeGlobalPool, &device.pool);
    if (type == HSA_DEVICE_TYPE_GPU)
      runtime.gpus.push_back(device);
    else
      runtime.cpu = device;
    return HSA_STATUS_SUCCESS;
  }
};

#endif
