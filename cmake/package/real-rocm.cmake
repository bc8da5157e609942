# Finds the installed ROCm's CMake packages, for the stand-ins in this ROCm root.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

# Without a cache entry, find_path leaves a variable alone that is set already.
unset(AmdgpuAsan_ROCM_PACKAGES)
find_path(AmdgpuAsan_ROCM_PACKAGES hip/hip-config.cmake NO_CACHE NO_DEFAULT_PATH
  PATHS ENV HIP_PATH ENV ROCM_PATH /opt/rocm /usr/local /usr ENV CONDA_PREFIX
  PATH_SUFFIXES lib/cmake lib64/cmake lib/x86_64-linux-gnu/cmake)
set(AmdgpuAsan_ROCM_ROOT "${CMAKE_CURRENT_LIST_DIR}")

# Debian's package for find_package(hip) stops unless hipcc is installed. Projects also spell the name HIP.
function(amdgpu_asan_stand_in_for_hip)
  foreach(name hip HIP)
    if(NOT ${name}_DIR AND AmdgpuAsan_ROCM_PACKAGES MATCHES "^/usr/lib/" AND NOT EXISTS /usr/bin/hipcc)
      set(${name}_DIR "${AmdgpuAsan_ROCM_ROOT}/lib/cmake/hip" CACHE PATH "The folder of HIP's CMake package" FORCE)
    endif()
  endforeach()
endfunction()

# Left to themselves, HIP's packages take the first clang that they see.
macro(amdgpu_asan_name_our_clang_to_hip)
  if(NOT AmdgpuAsan_ROCM_PACKAGES)
    message(FATAL_ERROR "HIP's CMake package was not found. Install libamdhip64-dev, or set ROCM_PATH.")
  endif()
  execute_process(COMMAND "${AmdgpuAsan_ROCM_ROOT}/bin/amdgpu-asan-clang" -print-resource-dir
    OUTPUT_VARIABLE _amdgpu_asan_resources OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(HIP_CLANG_INCLUDE_PATH "${_amdgpu_asan_resources}/include")
  set(CLANGRT_BUILTINS "${_amdgpu_asan_resources}/lib/linux/libclang_rt.builtins-x86_64.a")
endmacro()
