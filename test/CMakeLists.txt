# Sets up lit. docs/testing.md tells how to run and write tests.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

set(AMDGPU_ASAN_CONDA_ROCM "" CACHE PATH
  "A conda environment with ROCm 6.3.3, the second stack that tests run on")
set(AMDGPU_ASAN_ROCM_7_ROOT "" CACHE PATH
  "An unpacked Debian system with ROCm 7, the third stack that tests run on")

find_path(AMDGPU_ASAN_LIT_DIR lit/main.py REQUIRED NO_DEFAULT_PATH
  PATHS "${LLVM_TOOLS_BINARY_DIR}/../build/utils/lit"
  DOC "The folder of lit's Python package (Debian: llvm-19-tools)")

# lit needs psutil to end a test that runs out of time.
function(amdgpu_asan_has_psutil result python)
  execute_process(COMMAND "${python}" -c "import psutil"
    RESULT_VARIABLE status OUTPUT_QUIET ERROR_QUIET)
  if(NOT status EQUAL 0)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(AMDGPU_ASAN_PYTHON python3 REQUIRED HINTS /usr/bin
  VALIDATOR amdgpu_asan_has_psutil
  DOC "A Python that has psutil (Debian: python3-psutil)")

# The environment's include folder would also shadow many system headers.
if(AMDGPU_ASAN_CONDA_ROCM)
  if(NOT EXISTS "${AMDGPU_ASAN_CONDA_ROCM}/lib/libamdhip64.so.6")
    message(FATAL_ERROR "AMDGPU_ASAN_CONDA_ROCM names ${AMDGPU_ASAN_CONDA_ROCM}, "
      "which has no lib/libamdhip64.so.6")
  endif()
  file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/conda-include")
  file(CREATE_LINK "${AMDGPU_ASAN_CONDA_ROCM}/include/hsa"
    "${CMAKE_CURRENT_BINARY_DIR}/conda-include/hsa" SYMBOLIC)
endif()

# Without a soname, a test that links it finds it by its path.
add_library(rocr-shim SHARED Inputs/rocr_shim.cpp)
target_include_directories(rocr-shim PRIVATE "${PROJECT_SOURCE_DIR}/lib")
target_compile_options(rocr-shim PRIVATE ${AMDGPU_ASAN_WARNINGS})
set_target_properties(rocr-shim PROPERTIES NO_SONAME ON)

# lit runs the tests of ROCm 7 with this in place of bash.
file(CONFIGURE OUTPUT rocm-7-bash.in CONTENT [[#!/bin/sh
exec "@CMAKE_CURRENT_SOURCE_DIR@/Inputs/in_root.sh" "@AMDGPU_ASAN_ROCM_7_ROOT@" /bin/bash "$@"
]] @ONLY)
configure_file("${CMAKE_CURRENT_BINARY_DIR}/rocm-7-bash.in" "${PROJECT_BINARY_DIR}/rocm-7-bash" COPYONLY
  FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)

# The command builds the pass for ROCm 7's clang on first use, which would take most of a test's time.
if(AMDGPU_ASAN_ROCM_7_ROOT)
  add_custom_target(rocm-7-pass ALL
    COMMAND "${CMAKE_COMMAND}" -E env --unset=ROCM_PATH --unset=HIP_PATH --unset=AMDGPU_ASAN_CLANG
      "XDG_CACHE_HOME=${CMAKE_CURRENT_BINARY_DIR}/cache"
      "${PROJECT_BINARY_DIR}/rocm-7-bash" -c [["$0" flags --checks=bounds > /dev/null]] $<TARGET_FILE:amdgpu-asan>
    VERBATIM)
  add_dependencies(rocm-7-pass amdgpu-asan runtime)
endif()

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
configure_file(lit.in "${PROJECT_BINARY_DIR}/lit" @ONLY)

add_test(NAME lit
  COMMAND "${PROJECT_BINARY_DIR}/lit" -sv "${CMAKE_CURRENT_SOURCE_DIR}")

add_subdirectory(unit)
add_subdirectory(upstream)
