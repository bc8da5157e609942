# A project that turns the checks on target by target.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
cmake_minimum_required(VERSION 3.21)
project(Package LANGUAGES C CXX)

find_package(AmdgpuAsan 0.1 REQUIRED)
enable_testing()

add_executable(host ../host.c)
target_compile_definitions(host PRIVATE __HIP_PLATFORM_AMD__)
target_link_libraries(host PRIVATE AmdgpuAsan::AmdgpuAsan amdhip64)
if(HOST_ONLY)
  return()
endif()

enable_language(HIP)
configure_file(../app.cpp hip/app.cpp COPYONLY)
set_source_files_properties(${PROJECT_BINARY_DIR}/hip/app.cpp PROPERTIES LANGUAGE HIP)
add_library(kernels SHARED ${PROJECT_BINARY_DIR}/hip/app.cpp)
target_compile_definitions(kernels PRIVATE LIBRARY)
target_link_libraries(kernels PUBLIC AmdgpuAsan::AmdgpuAsan)

add_executable(app ../app.cpp)
target_link_libraries(app PRIVATE kernels)
add_test(NAME correct COMMAND AmdgpuAsan::command run --sim -- $<TARGET_FILE:app>)
add_test(NAME faulty COMMAND AmdgpuAsan::command run --sim -- $<TARGET_FILE:app> bug)

add_library(extension MODULE ../extension.c)
set_target_properties(extension PROPERTIES PREFIX "")
target_link_libraries(extension PRIVATE kernels)
