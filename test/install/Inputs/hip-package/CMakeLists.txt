# A project that compiles HIP as C++, through HIP's own package.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
cmake_minimum_required(VERSION 3.21)
project(HipPackage LANGUAGES CXX)

if(WITH_TARGET)
  find_package(AmdgpuAsan REQUIRED)
  link_libraries(AmdgpuAsan::AmdgpuAsan)
endif()
if(IN_CAPITALS)
  find_package(HIP REQUIRED)
else()
  find_package(hip ${VERSION_OF_HIP} REQUIRED)
endif()
add_executable(app ../app.cpp)
target_link_libraries(app PRIVATE hip::device)
