# Writes what `amdgpu-asan flags --checks=CHECKS` prints as a configuration file for CLANG,
# which can move with the tree at PREFIX.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

execute_process(
  COMMAND "${CMAKE_COMMAND}" -E env --unset=ROCM_PATH --unset=HIP_PATH --unset=HIP_DEVICE_LIB_PATH
    "AMDGPU_ASAN_CLANG=${CLANG}" "${PREFIX}/bin/amdgpu-asan" flags "--checks=${CHECKS}"
  OUTPUT_VARIABLE flags COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(flags UNIX_COMMAND "${flags}")
list(JOIN flags "\n" text)
file(REAL_PATH "${PREFIX}/lib/amdgpu-asan" folder)
string(REPLACE "${folder}" "<CFGDIR>" text "${text}")
file(WRITE "${folder}/amdgpu-asan-${CHECKS}.cfg"
  "# For clang --config=FILE: the ${CHECKS} checks of amdgpu-asan.\n${text}\n")
