# The simulated GPU, a library to preload. docs/simulator.md describes it.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-ffunction-sections -fdata-sections)

add_subdirectory(isa)

find_path(AMDGPU_ASAN_LIBDRM_INCLUDE amdgpu_drm.h REQUIRED PATH_SUFFIXES libdrm
  DOC "libdrm's headers (Debian: libdrm-dev)")
# linux/kfd_ioctl.h asks for drm/drm.h, which Debian has under another name.
file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/include")
file(CREATE_LINK "${AMDGPU_ASAN_LIBDRM_INCLUDE}"
  "${CMAKE_CURRENT_BINARY_DIR}/include/drm" SYMBOLIC)

# All that interposes nothing, which unit tests link too.
add_library(amdgpu-sim-driver STATIC
  driver/driver.cpp
  driver/events.cpp
  driver/ioctl.cpp
  driver/memory.cpp
  driver/private_heap.cpp
  driver/storage.cpp
  driver/svm.cpp
  driver/system.cpp
  driver/topology.cpp
  queues/aql_queue.cpp
  queues/gpu_port.cpp
  queues/scheduler.cpp
  queues/sdma_queue.cpp)
target_include_directories(amdgpu-sim-driver PUBLIC .)
target_include_directories(amdgpu-sim-driver SYSTEM PUBLIC
  "${AMDGPU_ASAN_LIBDRM_INCLUDE}" "${CMAKE_CURRENT_BINARY_DIR}/include")
target_compile_options(amdgpu-sim-driver PRIVATE ${AMDGPU_ASAN_WARNINGS})
target_link_libraries(amdgpu-sim-driver PUBLIC amdgpu-sim-isa)
# Unused parts of LLVM's archives refer to zlib and zstd.
target_link_options(amdgpu-sim-driver INTERFACE LINKER:--gc-sections)

add_library(amdgpu-sim MODULE
  driver/interpose_calls.cpp
  driver/interpose_files.cpp
  driver/interpose_images.cpp
  driver/interpose_libdrm.cpp
  driver/private_libc.cpp)
# The C library declares paths non-null, yet answers a null one with EFAULT.
target_compile_options(amdgpu-sim PRIVATE ${AMDGPU_ASAN_WARNINGS}
  -fno-delete-null-pointer-checks)
target_link_libraries(amdgpu-sim PRIVATE amdgpu-sim-driver)

set(exports "${CMAKE_CURRENT_SOURCE_DIR}/driver/exports.map")
# driver/private_libc.cpp says why.
set(wrapped malloc calloc realloc aligned_alloc posix_memalign strdup free
  memcpy memmove memset memcmp bcmp pthread_create __cxa_atexit)
list(TRANSFORM wrapped PREPEND "LINKER:--wrap=")
target_link_options(amdgpu-sim PRIVATE -static-libstdc++ -static-libgcc
  ${wrapped} "LINKER:--version-script=${exports}"
  LINKER:--as-needed,-z,defs,-z,now,-z,nodelete)
set_target_properties(amdgpu-sim PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${AMDGPU_ASAN_LIB_DIR}"
  LINK_DEPENDS "${exports}")
