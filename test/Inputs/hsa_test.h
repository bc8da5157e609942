// What most HSA tests need: the agents and pools by name, blocks and copies.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "test_program.h"

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include <cstdint>
#include <dlfcn.h>
#include <vector>

using Bytes = std::vector<char>;

inline Bytes pattern(size_t size, unsigned seed = 0) {
  constexpr unsigned Prime = 251;
  Bytes bytes(size);
  char *data = bytes.data();
  for (size_t i = 0; i < size; ++i)
    data[i] = static_cast<char>((i + seed) % Prime);
  return bytes;
}

inline hsa_signal_t newSignal(hsa_signal_value_t value = 1) {
  hsa_signal_t signal;
  EXPECT_OK(hsa_signal_create(value, 0, nullptr, &signal));
  return signal;
}

inline void waitForZero(hsa_signal_t signal) {
  while (hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_EQ, 0,
                                   UINT64_MAX, HSA_WAIT_STATE_BLOCKED) != 0) {
  }
}

inline char *allocate(hsa_amd_memory_pool_t pool, size_t size,
                      uint32_t flags = 0) {
  void *block = nullptr;
  EXPECT_OK(hsa_amd_memory_pool_allocate(pool, size, flags, &block));
  return static_cast<char *>(block);
}

inline void release(void *block) { EXPECT_OK(hsa_amd_memory_pool_free(block)); }

// Starts the runtime. Tests shut it down themselves, or on purpose do not.
struct Hsa {
  hsa_agent_t cpu{};
  hsa_amd_memory_pool_t system{};
  std::vector<hsa_agent_t> gpus;
  std::vector<hsa_amd_memory_pool_t> vrams;
  hsa_agent_t gpu{};
  hsa_amd_memory_pool_t vram{};

  Hsa() {
    EXPECT_OK(hsa_init());
    EXPECT_OK(hsa_iterate_agents(addAgent, this));
    EXPECT(!gpus.empty());
    gpu = gpus[0];
    vram = vrams[0];
  }

  hsa_amd_memory_pool_t pool(const char *name) const {
    return is(name, "vram") ? vram : system;
  }

  // System memory that every GPU can reach.
  char *pinned(size_t size) const {
    char *block = allocate(system, size);
    EXPECT_OK(
        hsa_amd_agents_allow_access(gpus.size(), gpus.data(), nullptr, block));
    return block;
  }

  // Gives the addresses to a copy engine, whatever they are.
  void copy(void *to, const void *from, size_t size, unsigned by = 0) const {
    const hsa_signal_t done = newSignal();
    EXPECT_OK(hsa_amd_memory_async_copy(to, gpus[by], from, cpu, size, 0,
                                        nullptr, done));
    waitForZero(done);
    EXPECT_OK(hsa_signal_destroy(done));
  }

  void write(void *to, const Bytes &bytes, unsigned by = 0) const {
    char *staging = pinned(bytes.size());
    std::memcpy(staging, bytes.data(), bytes.size());
    copy(to, staging, bytes.size(), by);
    release(staging);
  }

  Bytes read(const void *from, size_t size, unsigned by = 0) const {
    char *staging = pinned(size);
    copy(staging, from, size, by);
    Bytes bytes(staging, staging + size);
    release(staging);
    return bytes;
  }

private:
  template <uint32_t Flag>
  static hsa_amd_memory_pool_t firstPool(hsa_agent_t agent) {
    hsa_amd_memory_pool_t found{};
    hsa_amd_agent_iterate_memory_pools(
        agent,
        [](hsa_amd_memory_pool_t pool, void *result) {
          uint32_t flags = 0;
          hsa_amd_memory_pool_get_info(
              pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags);
          if (!(flags & Flag))
            return HSA_STATUS_SUCCESS;
          *static_cast<hsa_amd_memory_pool_t *>(result) = pool;
          return HSA_STATUS_INFO_BREAK;
        },
        &found);
    EXPECT(found.handle);
    return found;
  }

  static hsa_status_t addAgent(hsa_agent_t agent, void *data) {
    auto *hsa = static_cast<Hsa *>(data);
    hsa_device_type_t type{};
    EXPECT_OK(hsa_agent_get_info(agent, HSA_AGENT_INFO_DEVICE, &type));
    if (type == HSA_DEVICE_TYPE_GPU) {
      hsa->gpus.push_back(agent);
      hsa->vrams.push_back(
          firstPool<HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_COARSE_GRAINED>(agent));
    } else if (!hsa->cpu.handle) {
      hsa->cpu = agent;
      hsa->system =
          firstPool<HSA_AMD_MEMORY_POOL_GLOBAL_FLAG_FINE_GRAINED>(agent);
    }
    return HSA_STATUS_SUCCESS;
  }
};

// Shuts the runtime down at the end of its scope.
struct ScopedHsa : Hsa {
  ScopedHsa() = default;
  ScopedHsa(const ScopedHsa &) = delete;
  ScopedHsa &operator=(const ScopedHsa &) = delete;
  ~ScopedHsa() { EXPECT_OK(hsa_shut_down()); }
};

// A process that exports by IPC must not shut down. In the dmabuf mode, ROCr
// does not wait for its server thread, and both may free the same memory.
using ExportingHsa = Hsa;

inline hsa_amd_pointer_info_t pointerInfo(const void *address) {
  hsa_amd_pointer_info_t info{};
  info.size = sizeof(info);
  EXPECT_OK(hsa_amd_pointer_info(const_cast<void *>(address), &info, nullptr,
                                 nullptr, nullptr));
  return info;
}

// ROCr's own function, past a sanitizer that is linked into the executable.
inline void *realFunction(const char *name) {
  void *function = dlsym(RTLD_NEXT, name);
  EXPECT(function);
  return function;
}
