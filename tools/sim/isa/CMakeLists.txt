# The instruction interpreter.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

add_library(amdgpu-sim-isa STATIC
  addresses.cpp
  code_cache.cpp
  cross_lane.cpp
  disassembler.cpp
  dispatch.cpp
  dpp.cpp
  global_memory.cpp
  kernel.cpp
  lds.cpp
  local_memory.cpp
  opcodes.cpp
  parser.cpp
  scalar_alu.cpp
  scalar_control.cpp
  scalar_memory.cpp
  vector_compare.cpp
  vector_convert.cpp
  vector_division.cpp
  vector_float.cpp
  vector_integer.cpp
  vector_memory.cpp
  vector_operands.cpp
  vector_packed.cpp
  wave.cpp
  workgroup.cpp)
set_target_properties(amdgpu-sim-isa PROPERTIES
  POSITION_INDEPENDENT_CODE ON
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)

# Each operation rounds as it is written.
target_compile_options(amdgpu-sim-isa PRIVATE ${AMDGPU_ASAN_WARNINGS}
  -ffp-contract=off -fno-math-errno)
target_include_directories(amdgpu-sim-isa PUBLIC ..)
target_include_directories(amdgpu-sim-isa SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})

# Static archives, because the process may hold another LLVM: HIP loads one.
# They go by file name, as LLVM's targets would ask for zstd, z3 and libxml2.
execute_process(
  COMMAND "${LLVM_TOOLS_BINARY_DIR}/llvm-config" --link-static --libfiles
    amdgpudisassembler amdgpudesc amdgpuinfo
  OUTPUT_VARIABLE llvm_archives COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(llvm_archives UNIX_COMMAND "${llvm_archives}")
target_link_libraries(amdgpu-sim-isa PRIVATE ${llvm_archives})
# Drops the unused parts of the archives, which call those libraries.
target_link_options(amdgpu-sim-isa INTERFACE LINKER:--gc-sections)
