// HSA's virtual memory calls, for tests that expect them to succeed.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include "hsa_test.h"

inline hsa_amd_vmem_alloc_handle_t newHandle(hsa_amd_memory_pool_t pool,
                                             size_t size) {
  hsa_amd_vmem_alloc_handle_t handle;
  EXPECT_OK(
      hsa_amd_vmem_handle_create(pool, size, MEMORY_TYPE_PINNED, 0, &handle));
  return handle;
}

inline char *reserve(size_t size) {
  void *address = nullptr;
  EXPECT_OK(hsa_amd_vmem_address_reserve(&address, size, 0, 0));
  return static_cast<char *>(address);
}

inline void map(void *address, size_t size, hsa_amd_vmem_alloc_handle_t handle,
                hsa_agent_t agent) {
  EXPECT_OK(hsa_amd_vmem_map(address, size, 0, handle, 0));
  const hsa_amd_memory_access_desc_t access{HSA_ACCESS_PERMISSION_RW, agent};
  EXPECT_OK(hsa_amd_vmem_set_access(address, size, &access, 1));
}
