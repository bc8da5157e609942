# For cmake --toolchain: builds all of a project with checks on.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

set(CMAKE_C_COMPILER "${CMAKE_CURRENT_LIST_DIR}/rocm/bin/amdgpu-asan-clang")
set(CMAKE_CXX_COMPILER "${CMAKE_CURRENT_LIST_DIR}/rocm/bin/amdgpu-asan-clang++")
set(CMAKE_HIP_COMPILER "${CMAKE_CXX_COMPILER}")

include("${CMAKE_CURRENT_LIST_DIR}/rocm/real-rocm.cmake")
amdgpu_asan_stand_in_for_hip()
