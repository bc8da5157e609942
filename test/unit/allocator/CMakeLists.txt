# The device allocator's core over a fake back end, plain and under ThreadSanitizer.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

amdgpu_asan_add_unit_test(allocator address_map_test.cpp device_allocator_test.cpp record_pool_test.cpp)
target_link_libraries(allocator-test PRIVATE "${AMDGPU_ASAN_COMMON_LIBRARY}")
add_dependencies(allocator-test runtime)

# It takes sanitizer_common from ThreadSanitizer's own runtime.
amdgpu_asan_add_unit_test(allocator-threads device_allocator_threads_test.cpp)
target_compile_options(allocator-threads-test PRIVATE -fsanitize=thread -g)
target_link_options(allocator-threads-test PRIVATE -fsanitize=thread)

foreach(test allocator-test allocator-threads-test)
  target_sources(${test} PRIVATE "${PROJECT_SOURCE_DIR}/lib/sanitizer_common/sanitizer_device_guards.cpp")
  target_compile_definitions(${test} PRIVATE SANITIZER_COMMON_NO_REDEFINE_BUILTINS)
  target_include_directories(${test} PRIVATE "${PROJECT_SOURCE_DIR}/lib")
  target_include_directories(${test} SYSTEM PRIVATE "${AMDGPU_ASAN_COMPILER_RT_SOURCE}/lib")
endforeach()
