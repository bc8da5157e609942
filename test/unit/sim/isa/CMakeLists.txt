# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
amdgpu_asan_add_unit_test(sim-isa bench.cpp dispatch_test.cpp instruction_test.cpp)
target_include_directories(sim-isa-test PRIVATE "${PROJECT_SOURCE_DIR}/tools/sim")
target_compile_definitions(sim-isa-test PRIVATE
  LLVM_TOOLS="${LLVM_TOOLS_BINARY_DIR}")
target_link_libraries(sim-isa-test PRIVATE amdgpu-sim-isa)
