# The installed HIP's own package, except that it does not insist on hipcc and hipconfig.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

include("${CMAKE_CURRENT_LIST_DIR}/../../../real-rocm.cmake")
amdgpu_asan_name_our_clang_to_hip()
file(READ "${AmdgpuAsan_ROCM_PACKAGES}/hip/hip-config.cmake" _amdgpu_asan_code)
string(REGEX REPLACE "set_and_check\\( *(hip_HIP[A-Z]+_EXECUTABLE)" "set(\\1" _amdgpu_asan_code "${_amdgpu_asan_code}")
string(REPLACE "\${CMAKE_CURRENT_LIST_DIR}" "${AmdgpuAsan_ROCM_PACKAGES}/hip" _amdgpu_asan_code "${_amdgpu_asan_code}")
cmake_language(EVAL CODE "${_amdgpu_asan_code}")
unset(_amdgpu_asan_code)
set(hip_HIPCC_EXECUTABLE "${AmdgpuAsan_ROCM_ROOT}/bin/hipcc")
set(HIP_HIPCC_EXECUTABLE "${hip_HIPCC_EXECUTABLE}")
