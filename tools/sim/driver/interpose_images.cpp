// Keeps the runtimes from offering images, whose instructions do not run here.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
// ROCr goes by the GPU's model, so the driver has no say, and HSA_DISABLE_IMAGE
// would also take hipMallocPitch away. So ROCr loads this library as a tool,
// which answers as for a GPU without image units: a kernel can have no images.

#include <cstdint>
#include <cstdlib>
#include <dlfcn.h>
#include <hsa/hsa.h>
#include <hsa/hsa_ext_image.h>
#include <string_view>

namespace {

// The beginnings of the tables in hsa_api_trace.h, which only ever grow.
struct CoreTable {
  uint32_t version[4];
  void *earlierFunctions[6];
  decltype(&hsa_agent_get_info) agentGetInfo;
};

struct ApiTable {
  uint32_t version[4];
  CoreTable *core;
};

decltype(&hsa_agent_get_info) realAgentGetInfo;

hsa_status_t agentGetInfo(hsa_agent_t agent, hsa_agent_info_t attribute,
                          void *value) {
  const hsa_status_t status = realAgentGetInfo(agent, attribute, value);
  const int asked = attribute;
  // These are the largest width of each kind of image, and the numbers of
  // images.
  if (status == HSA_STATUS_SUCCESS &&
      asked >= HSA_EXT_AGENT_INFO_IMAGE_1D_MAX_ELEMENTS &&
      asked <= HSA_EXT_AGENT_INFO_MAX_IMAGE_RORW_HANDLES)
    *static_cast<uint32_t *>(value) = 0;
  return status;
}

} // namespace

// NOLINTNEXTLINE(readability-identifier-naming): ROCr looks for this name.
extern "C" bool OnLoad(ApiTable *table, uint64_t, uint64_t,
                       const char *const *) {
  // Before ROCm 6, HIP refuses hipMallocPitch on such a GPU too.
  constexpr uint32_t versionOfRocm6 = 3;
  if (table->version[0] >= versionOfRocm6 &&
      table->core->agentGetInfo != agentGetInfo) {
    realAgentGetInfo = table->core->agentGetInfo;
    table->core->agentGetInfo = agentGetInfo;
  }
  return true;
}

// ROCr may read its variables before any constructor of ours has run.
extern "C" char *getenv(const char *name) noexcept {
  // Unlike dlsym, this way to the C library's answer is safe inside an
  // allocator that is starting up.
  if (char *value = secure_getenv(name))
    return value;
  Dl_info self{};
  if (std::string_view(name) != "HSA_TOOLS_LIB" ||
      secure_getenv("HSA_DISABLE_IMAGE") ||
      !dladdr(reinterpret_cast<void *>(agentGetInfo), &self))
    return nullptr;
  return const_cast<char *>(self.dli_fname);
}
