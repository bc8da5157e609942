# The simulator's driver, where the runtimes cannot reach or steer it.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

amdgpu_asan_add_unit_test(sim-driver
  events_test.cpp
  interval_map_test.cpp
  memory_test.cpp
  private_heap_test.cpp
  settings_test.cpp)
target_link_libraries(sim-driver-test PRIVATE amdgpu-sim-driver)
