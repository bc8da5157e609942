# A HIP project that knows nothing of the checks, and has a bug. docs/getting-started.md finds it.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
cmake_minimum_required(VERSION 3.21)
project(Squares LANGUAGES HIP)

add_executable(squares ../squares.hip)
target_compile_definitions(squares PRIVATE OFF_BY_ONE)
target_compile_options(squares PRIVATE -g)

enable_testing()
add_test(NAME squares COMMAND squares)
