// ROCr is checked however it is loaded, and the loader behaves as always.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %cxx -shared -fPIC %S/Inputs/plugin.cpp -o %t.plugin.so %link_hsa
// RUN: %cxx -shared -fPIC %S/Inputs/interposer.cpp -o %t.interposer.so
// RUN: %cxx_asan %s -o %t %hsa_include
// DEFINE: %{rocr} = %rocm_lib/libhsa-runtime64.so.1
// DEFINE: %{env} = env LD_LIBRARY_PATH=%rocm_lib
// RUN: %{env} %run %t absent plugin %t.plugin.so 2>&1 | count 0
// RUN: %{env} %run %t absent handle %{rocr} 2>&1 | count 0
// RUN: %{env} LD_PRELOAD=%t.interposer.so %run %t chain %t.interposer.so %t.plugin.so 2>&1 | FileCheck %s -check-prefix=CHAIN
// RUN: %if rocm-5.2 %{ %run %t missing-function %{rocr} 2>&1 | count 0 %}
// RUN: cp %{rocr} %t.renamed.so
// RUN: %{env} %run %t handle %t.renamed.so 2>&1 | count 0
// RUN: %{env} ASAN_OPTIONS=hsa_library=%t.renamed.so:verbosity=1 %run %t direct 2>&1 | FileCheck %s -check-prefix=NAMED
// RUN: %env_asan_opts=hsa_library=%t.absent.so not %run %t direct 2>&1 | FileCheck %s -check-prefix=UNFOUND

// The same with the shared runtime, preloaded into a plain program.
// RUN: %cxx %s -o %t.plain %hsa_include -DPLAIN
// RUN: %{env} %run %t.plain absent plugin %t.plugin.so handle %{rocr} 2>&1 | count 0

#include "hsa_test.h"

template <typename Function>
static Function *lookUp(void *library, const char *name) {
  void *function = dlsym(library, name);
  EXPECT(function);
  return reinterpret_cast<Function *>(function);
}

static void *load(const char *path, int flags) {
  void *library = dlopen(path, RTLD_NOW | flags);
  EXPECT(library);
  return library;
}

// A program that probes for ROCm must not find our interceptors.
static void absent() {
  EXPECT(!dlsym(RTLD_DEFAULT, "hsa_init"));
  EXPECT(dlerror());
}

static void usePlugin(void *plugin) {
  char *block = lookUp<char *(size_t)>(plugin, "allocateInPlugin")(100);
  EXPECT(isPoisoned(block + 100));
  lookUp<void(char *)>(plugin, "freeInPlugin")(block);
}

static void plugin() {
  const char *path = nextArgument();
  for (int round = 0; round < 2; ++round) {
    void *local = load(path, RTLD_LOCAL);
    usePlugin(local);
    EXPECT(!dlsym(RTLD_DEFAULT, "hsa_signal_create"));
    EXPECT_OK(dlclose(local));
  }
  usePlugin(load(path, RTLD_LOCAL));
  usePlugin(load(path, RTLD_GLOBAL));
  EXPECT(dlsym(RTLD_DEFAULT, "hsa_signal_create"));
}

#define CALL(name) lookUp<decltype(name)>(rocr, #name)

static void handle() {
  const char *path = nextArgument();
  static void *rocr;
  for (int round = 0; round < 2; ++round) {
    rocr = load(path, RTLD_LOCAL);
    EXPECT_OK(CALL(hsa_init)());
    hsa_region_t region{};
    CALL(hsa_iterate_agents)
    (
        [](hsa_agent_t cpu, void *result) {
          return CALL(hsa_agent_iterate_regions)(
              cpu,
              [](hsa_region_t first, void *result) {
                *static_cast<hsa_region_t *>(result) = first;
                return HSA_STATUS_INFO_BREAK;
              },
              result);
        },
        &region);
    void *block = nullptr;
    EXPECT_OK(CALL(hsa_memory_allocate)(region, 100, &block));
    EXPECT(isPoisoned(static_cast<char *>(block) + 100));
    EXPECT_EQ(dlvsym(rocr, "hsa_memory_free", "ROCR_1"), CALL(hsa_memory_free));
    EXPECT_OK(CALL(hsa_memory_free)(block));
    EXPECT_OK(CALL(hsa_shut_down)());
    EXPECT_OK(dlclose(rocr));
  }
}

// CHAIN: interposer saw hsa_init
static void chain() {
  void *interposer = load(nextArgument(), RTLD_GLOBAL);
  usePlugin(load(nextArgument(), RTLD_GLOBAL));
  EXPECT_EQ(lookUp<int()>(RTLD_NEXT, "shadowed")(), 1);
  EXPECT_EQ(lookUp<int()>(interposer, "nextShadowed")(), 2);
}

#ifndef PLAIN
// ROCm 5.2 lacks it, and so do its headers.
extern "C" hsa_status_t
handleRelease(uint64_t) asm("hsa_amd_vmem_handle_release");

static void missingFunction() {
  void *rocr = load(nextArgument(), RTLD_GLOBAL);
  EXPECT_OK(hsa_init());
  EXPECT(!dlsym(rocr, "hsa_amd_vmem_handle_release"));
  EXPECT(!dlsym(RTLD_DEFAULT, "hsa_amd_vmem_handle_release"));
  EXPECT_EQ(handleRelease(1), HSA_STATUS_ERROR);
}

// NAMED: HSA runtime found in {{.*}}renamed.so
// UNFOUND: WARNING: AddressSanitizer: cannot forward hsa_init: {{.*}}absent.so{{.*}} Name the library with hsa_library=.
// UNFOUND: hsa_init() is 0x1000
static void direct() { EXPECT_OK(hsa_init()); }
#endif

int main(int, char **argv) {
  return runModes(argv, {{"absent", absent},
                         {"plugin", plugin},
                         {"handle", handle},
#ifndef PLAIN
                         {"missing-function", missingFunction},
                         {"direct", direct},
#endif
                         {"chain", chain}});
}
