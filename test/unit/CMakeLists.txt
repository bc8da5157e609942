# GoogleTest unit tests. lit finds and runs them along with the other tests.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

find_package(GTest REQUIRED)

# amdgpu_asan_add_unit_test(NAME SOURCES...) makes the target NAME-test, with
# GoogleTest's main. Add to it with target_link_libraries and the like.
function(amdgpu_asan_add_unit_test name)
  add_executable(${name}-test ${ARGN})
  target_compile_options(${name}-test PRIVATE ${AMDGPU_ASAN_WARNINGS})
  target_link_libraries(${name}-test PRIVATE GTest::gmock GTest::gtest_main)
endfunction()

configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)

# One folder for each area.
add_subdirectory(allocator)
add_subdirectory(sim/driver)
add_subdirectory(sim/isa)
