# Target `device-runtime`: what runs on the GPU, as bitcode for any target and code object version.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

set(folder "${AMDGPU_ASAN_LIB_DIR}/bitcode")
file(MAKE_DIRECTORY "${folder}")

# The command has any other clang build it from this copy of the source.
file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h compile_flags.txt)
file(MAKE_DIRECTORY "${AMDGPU_ASAN_LIB_DIR}/source/asan_device")
foreach(source IN LISTS sources)
  configure_file("${source}" "${AMDGPU_ASAN_LIB_DIR}/source/asan_device" COPYONLY)
endforeach()

add_custom_command(OUTPUT "${folder}/asanrtl.bc"
  COMMAND "${CMAKE_CXX_COMPILER}" @compile_flags.txt ${AMDGPU_ASAN_WARNINGS}
    -c -emit-llvm asan_gpu_runtime.cpp -o "${folder}/asanrtl.bc"
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}"
  DEPENDS ${sources}
  VERBATIM)
add_custom_target(device-runtime ALL DEPENDS "${folder}/asanrtl.bc")
add_dependencies(runtime device-runtime)

# Clang takes all device libraries from one folder, so ROCm's are linked into ours. For any other ROCm the command
# makes a folder like it.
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
