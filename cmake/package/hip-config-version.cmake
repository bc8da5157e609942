# The version is the installed HIP's.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

include("${CMAKE_CURRENT_LIST_DIR}/../../../real-rocm.cmake")
include("${AmdgpuAsan_ROCM_PACKAGES}/hip/hip-config-version.cmake" OPTIONAL)
