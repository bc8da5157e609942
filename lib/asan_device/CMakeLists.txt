# Target `device-runtime`: what runs on the GPU, as bitcode for any target and code object version.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

set(folder "${AMDGPU_ASAN_LIB_DIR}/bitcode")
file(MAKE_DIRECTORY "${folder}")

foreach(name checks heap poisoning report)
  set(source "${CMAKE_CURRENT_SOURCE_DIR}/asan_gpu_${name}.cpp")
  add_custom_command(OUTPUT ${name}.bc
    COMMAND "${CMAKE_CXX_COMPILER}" "@${CMAKE_CURRENT_SOURCE_DIR}/compile_flags.txt" ${AMDGPU_ASAN_WARNINGS}
      -c -emit-llvm "${source}" -o ${name}.bc
    DEPENDS "${source}" asan_gpu_internal.h asan_mailbox.h compile_flags.txt
    VERBATIM)
  list(APPEND parts ${name}.bc)
endforeach()

add_custom_command(OUTPUT "${folder}/asanrtl.bc"
  COMMAND "${LLVM_TOOLS_BINARY_DIR}/llvm-link" ${parts} -o "${folder}/asanrtl.bc"
  DEPENDS ${parts}
  VERBATIM)
add_custom_target(device-runtime ALL DEPENDS "${folder}/asanrtl.bc")
add_dependencies(runtime device-runtime)

# Clang takes all device libraries from one folder, so ROCm's are linked into ours. For any other ROCm the command
# makes a folder like it.
find_path(AMDGPU_ASAN_DEVICE_LIBS ockl.bc NO_DEFAULT_PATH
  PATHS /opt/rocm /usr/local /usr
  PATH_SUFFIXES amdgcn/bitcode lib/amdgcn/bitcode lib/x86_64-linux-gnu/amdgcn/bitcode
  DOC "The folder of ROCm's device libraries")
if(AMDGPU_ASAN_DEVICE_LIBS)
  file(GLOB libraries RELATIVE "${AMDGPU_ASAN_DEVICE_LIBS}" "${AMDGPU_ASAN_DEVICE_LIBS}/*.bc")
  list(REMOVE_ITEM libraries asanrtl.bc)
  foreach(library IN LISTS libraries)
    file(CREATE_LINK "${AMDGPU_ASAN_DEVICE_LIBS}/${library}" "${folder}/${library}" SYMBOLIC)
  endforeach()
endif()
