# Builds the kernel that fills and compares canaries for each GPU, as byte arrays for the host's runtime to include.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

# On any other GPU, the host fills and reads the canaries with memory copies.
set(AMDGPU_ASAN_CANARY_GPUS
  gfx900 gfx902 gfx904 gfx906 gfx908 gfx909 gfx90a gfx90c gfx940 gfx941 gfx942
  gfx1010 gfx1011 gfx1012 gfx1013 gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036
  gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1200 gfx1201)

function(add_canary_kernel target)
  set(lib "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  set(folder "${CMAKE_BINARY_DIR}/canary-kernel")
  set(source "${lib}/asan_device/asan_canary_kernel.cpp")
  file(MAKE_DIRECTORY "${folder}")
  separate_arguments(warnings UNIX_COMMAND "${AMDGPU_ASAN_WARNINGS}")
  set(objects)
  foreach(gpu IN LISTS AMDGPU_ASAN_CANARY_GPUS)
    # Every ROCr that we know loads code object version 4. The target names no XNACK setting, so the code object loads
    # with XNACK on or off.
    add_custom_command(OUTPUT "${folder}/${gpu}.co"
      COMMAND "${CMAKE_CXX_COMPILER}" --target=amdgcn-amd-amdhsa -mcpu=${gpu} -mcode-object-version=4
              -nogpulib -nostdinc -std=c++17 -O2 -fno-exceptions ${warnings} "${source}" -o "${folder}/${gpu}.co"
      DEPENDS "${source}" "${lib}/asan_device/asan_canary_layout.h" "${lib}/asan_device/asan_mailbox.h"
      VERBATIM)
    list(APPEND objects "${folder}/${gpu}.co")
  endforeach()

  set(arrays "${folder}/asan_canary_code_objects.inc")
  add_custom_command(OUTPUT "${arrays}"
    COMMAND "${CMAKE_COMMAND}" "-DOBJECTS=${objects}" "-DOUTPUT=${arrays}" -P "${lib}/EmbedCodeObjects.cmake"
    DEPENDS ${objects} "${lib}/EmbedCodeObjects.cmake"
    VERBATIM)
  target_sources(${target} PRIVATE "${arrays}")
  set_property(SOURCE "${lib}/asan/check/asan_canary_kernel.cpp" APPEND PROPERTY INCLUDE_DIRECTORIES "${folder}")
endfunction()
