// What most HSA tests need: assertions, and the agents and pools by name.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <unistd.h>
#include <vector>

// The exit status is neither 0 nor that of a report.
inline void expectEqual(long long actual, long long expected, const char *text,
                        const char *file, int line) {
  if (actual == expected)
    return;
  std::fprintf(stderr, "%s:%d: %s is %#llx, not %#llx\n", file, line, text,
               actual, expected);
  _exit(99);
}

#define EXPECT_EQ(actual, expected)                                            \
  expectEqual((long long)(actual), (long long)(expected), #actual, __FILE__,   \
              __LINE__)
#define EXPECT(condition) EXPECT_EQ(static_cast<bool>(condition), true)
#define EXPECT_OK(call) EXPECT_EQ(call, 0)

constexpr size_t KiB = 1024;
constexpr size_t MiB = 1024 * KiB;
constexpr size_t Page = 4 * KiB;

inline bool is(const char *argument, const char *name) {
  return std::strcmp(argument, name) == 0;
}

inline char readByte(const char *address) {
  return *static_cast<const volatile char *>(address);
}

// Weak, so that a test can also be built without the sanitizer.
extern "C" __attribute__((weak)) void *
__asan_region_is_poisoned(void *begin, size_t size);

inline bool isPoisoned(const void *begin, size_t size = 1) {
  return __asan_region_is_poisoned &&
         __asan_region_is_poisoned(const_cast<void *>(begin), size);
}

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

inline char *allocate(hsa_amd_memory_pool_t pool, size_t size,
                      uint32_t flags = 0) {
  void *block = nullptr;
  EXPECT_OK(hsa_amd_memory_pool_allocate(pool, size, flags, &block));
  return static_cast<char *>(block);
}

inline void release(void *block) { EXPECT_OK(hsa_amd_memory_pool_free(block)); }

inline hsa_amd_pointer_info_t pointerInfo(const void *address) {
  hsa_amd_pointer_info_t info{};
  info.size = sizeof(info);
  EXPECT_OK(hsa_amd_pointer_info(const_cast<void *>(address), &info, nullptr,
                                 nullptr, nullptr));
  return info;
}
