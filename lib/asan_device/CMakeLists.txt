# Target `device-runtime`: what runs on the GPU, as bitcode for any target and code object version.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

set(folder "${AMDGPU_ASAN_LIB_DIR}/bitcode")
file(MAKE_DIRECTORY "${folder}")

# For any other clang, the `amdgpu-asan` command builds the device runtime from this copy of the source.
amdgpu_asan_install_source()

# Has `clang` compile the source file `name` of this folder to the bitcode file `output`.
function(amdgpu_asan_add_gpu_bitcode output clang name)
  set(here "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  file(GLOB sources "${here}/*.cpp" "${here}/*.h" "${here}/compile_flags.txt")
  add_custom_command(OUTPUT "${output}"
    COMMAND "${clang}" @compile_flags.txt ${AMDGPU_ASAN_WARNINGS} -c -emit-llvm "${name}" -o "${output}"
    WORKING_DIRECTORY "${here}"
    DEPENDS ${sources}
    VERBATIM)
endfunction()

amdgpu_asan_add_gpu_bitcode("${folder}/asanrtl.bc" "${CMAKE_CXX_COMPILER}" asan_gpu_runtime.cpp)
add_custom_target(device-runtime ALL DEPENDS "${folder}/asanrtl.bc")
add_dependencies(runtime device-runtime)

# Clang takes all device libraries from one folder, so our folder gets symbolic links to ROCm's libraries. For any other
# ROCm, the `amdgpu-asan` command makes a similar folder.
file(GLOB debian_folders "/usr/lib/llvm-1[0-9]/lib/clang/*")
find_path(AMDGPU_ASAN_DEVICE_LIBS ockl.bc NO_DEFAULT_PATH
  PATHS /opt/rocm /usr/local /usr ${debian_folders}
  PATH_SUFFIXES amdgcn/bitcode lib/amdgcn/bitcode lib/x86_64-linux-gnu/amdgcn/bitcode
  DOC "The folder of ROCm's device libraries")
if(AMDGPU_ASAN_DEVICE_LIBS)
  file(GLOB libraries RELATIVE "${AMDGPU_ASAN_DEVICE_LIBS}" "${AMDGPU_ASAN_DEVICE_LIBS}/*.bc")
  list(REMOVE_ITEM libraries asanrtl.bc)
  foreach(library IN LISTS libraries)
    file(CREATE_LINK "${AMDGPU_ASAN_DEVICE_LIBS}/${library}" "${folder}/${library}" SYMBOLIC)
  endforeach()
endif()
