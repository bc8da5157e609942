# Leads enable_language(HIP) to a hip-lang package that lies in a multiarch folder.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

include("${CMAKE_CURRENT_LIST_DIR}/../../../real-rocm.cmake")
amdgpu_asan_name_our_clang_to_hip()
# Its dependencies lie beside it, where CMake does not look until it has seen a compiler's libraries.
list(APPEND CMAKE_PREFIX_PATH "${AmdgpuAsan_ROCM_PACKAGES}")
include("${AmdgpuAsan_ROCM_PACKAGES}/hip-lang/hip-lang-config.cmake")
list(POP_BACK CMAKE_PREFIX_PATH)

# Named with -isystem, /usr/include would come before the C++ library's headers, which need it after them.
if(AmdgpuAsan_ROCM_PACKAGES MATCHES "^/usr/lib/")
  set_target_properties(hip-lang::device hip-lang::amdhip64 PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "" INTERFACE_SYSTEM_INCLUDE_DIRECTORIES "")
endif()
