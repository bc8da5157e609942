# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
cmake_minimum_required(VERSION 3.25)
project(AmdgpuAsan VERSION 0.2.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()

option(AMDGPU_ASAN_WERROR "Treat warnings in our own source as errors" OFF)
set(AMDGPU_ASAN_WARNINGS -Wall -Wextra)
if(AMDGPU_ASAN_WERROR)
  list(APPEND AMDGPU_ASAN_WARNINGS -Werror)
endif()

set(AMDGPU_ASAN_ROCM "" CACHE PATH "A ROCm outside the usual places, for ROCr's headers")

find_package(LLVM 19.1 REQUIRED CONFIG HINTS /usr/lib/llvm-19)

# The build tree has the shape of the installed one.
set(AMDGPU_ASAN_BIN_DIR "${PROJECT_BINARY_DIR}/bin")
set(AMDGPU_ASAN_LIB_DIR "${PROJECT_BINARY_DIR}/lib/amdgpu-asan")

include(CTest)
include(cmake/InstallSource.cmake)
include(cmake/Runtime.cmake)

add_subdirectory(lib/asan_device)
add_subdirectory(lib/asan_pass)
add_subdirectory(tools/amdgpu-asan)
add_subdirectory(tools/sim)
include(cmake/Package.cmake)
if(BUILD_TESTING)
  add_subdirectory(test)
endif()
