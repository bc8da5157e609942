# A project in CMake's HIP language that knows nothing of the checks.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
cmake_minimum_required(VERSION 3.21)
project(Plain LANGUAGES HIP)

set_source_files_properties(../app.cpp PROPERTIES LANGUAGE HIP)
add_executable(app ../app.cpp)
