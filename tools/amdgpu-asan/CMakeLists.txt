# The amdgpu-asan command, and the libraries that its `run` preloads.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

add_library(amdgpu-asan-launcher MODULE
  launcher/launcher.cpp
  launcher/modules.cpp
  launcher/restart.cpp
  launcher/system.cpp)
target_include_directories(amdgpu-asan-launcher PRIVATE "${PROJECT_SOURCE_DIR}/lib")
# It runs before libc is ready, so it uses none, whatever the build's flags say.
target_compile_options(amdgpu-asan-launcher PRIVATE ${AMDGPU_ASAN_WARNINGS}
  -O2 -fno-builtin -fno-exceptions -fno-rtti -fno-stack-protector
  -fno-sanitize=all -U_GLIBCXX_ASSERTIONS)
target_link_options(amdgpu-asan-launcher PRIVATE
  -nostdlib -fno-sanitize=all LINKER:-z,initfirst LINKER:-z,defs
  "LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/launcher/exports.map")
set_target_properties(amdgpu-asan-launcher PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY "${AMDGPU_ASAN_LIB_DIR}")

if(NOT DEFINED AMDGPU_ASAN_LLVM_VERSION)
  set(AMDGPU_ASAN_LLVM_VERSION "${LLVM_PACKAGE_VERSION}")
endif()
configure_file(config.h.in config.h @ONLY)

# It loads whichever ROCm is there, which may need a newer libstdc++ than the system's.
add_executable(amdgpu-asan-probe doctor/probe.cpp)
target_compile_options(amdgpu-asan-probe PRIVATE ${AMDGPU_ASAN_WARNINGS} -fno-exceptions)
target_link_options(amdgpu-asan-probe PRIVATE -nostdlib++)
find_path(AMDGPU_ASAN_HSA_INCLUDE hsa/hsa.h REQUIRED PATHS ${AMDGPU_ASAN_ROCM} ENV ROCM_PATH /opt/rocm
  PATH_SUFFIXES include
  DOC "ROCr's headers (Debian: libhsa-runtime-dev)")
target_include_directories(amdgpu-asan-probe SYSTEM PRIVATE "${AMDGPU_ASAN_HSA_INCLUDE}")
set_target_properties(amdgpu-asan-probe PROPERTIES
  OUTPUT_NAME probe RUNTIME_OUTPUT_DIRECTORY "${AMDGPU_ASAN_LIB_DIR}/doctor")
configure_file(doctor/planted_bugs.hip "${AMDGPU_ASAN_LIB_DIR}/doctor/planted_bugs.hip" COPYONLY)
configure_file(wavefront_size.h "${AMDGPU_ASAN_LIB_DIR}/include/wavefront_size.h" COPYONLY)

# These two share a process with ROCm as well.
add_library(amdgpu-asan-hiprtc MODULE hiprtc/checked_options.cpp hiprtc/interposer.cpp hiprtc/library.cpp)
add_executable(hiprtc-trial hiprtc/trial.cpp)
foreach(target amdgpu-asan-hiprtc hiprtc-trial)
  target_compile_options(${target} PRIVATE ${AMDGPU_ASAN_WARNINGS} -fno-exceptions -fvisibility=hidden
    -U_GLIBCXX_ASSERTIONS)
  target_include_directories(${target} PRIVATE .)
  target_link_options(${target} PRIVATE -nostdlib++ LINKER:-z,defs,--as-needed)
  set_target_properties(${target} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "${AMDGPU_ASAN_LIB_DIR}" RUNTIME_OUTPUT_DIRECTORY "${AMDGPU_ASAN_LIB_DIR}")
endforeach()

add_executable(amdgpu-asan
  bitcode.cpp
  cached_folder.cpp
  clang_arguments.cpp
  compile.cpp
  compiler_flags.cpp
  device_libraries.cpp
  doctor/doctor.cpp
  doctor/machine.cpp
  doctor/planting.cpp
  files.cpp
  gpu_targets.cpp
  help.cpp
  hiprtc/prepare.cpp
  installation.cpp
  kernel_checks.cpp
  launchers.cpp
  llvm_headers.cpp
  main.cpp
  merge.cpp
  pass_plugin.cpp
  process.cpp
  report/collector.cpp
  report/fields.cpp
  report/findings.cpp
  report/frame.cpp
  report/json.cpp
  report/keeper.cpp
  report/launch_tally.cpp
  report/merger.cpp
  report/old_runtime.cpp
  report/rank_file.cpp
  report/read_report.cpp
  report/record.cpp
  report/report_file.cpp
  report/run_record.cpp
  report/sarif.cpp
  report/sentence.cpp
  resource_directory.cpp
  rocm.cpp
  rocm_flags.cpp
  run.cpp
  supervise.cpp
  suppressions.cpp
  toolchain.cpp)
target_compile_options(amdgpu-asan PRIVATE ${AMDGPU_ASAN_WARNINGS})
target_include_directories(amdgpu-asan PRIVATE . .. "${PROJECT_SOURCE_DIR}/lib" "${CMAKE_CURRENT_BINARY_DIR}")
target_include_directories(amdgpu-asan SYSTEM PRIVATE ${LLVM_INCLUDE_DIRS})
# Only the few objects that are used, and none of LLVMSupport's own libraries.
target_link_libraries(amdgpu-asan PRIVATE
  $<TARGET_FILE:LLVMBitstreamReader> $<TARGET_FILE:LLVMSupport> $<TARGET_FILE:LLVMDemangle>)
target_link_options(amdgpu-asan PRIVATE LINKER:--gc-sections)
set_target_properties(amdgpu-asan PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${AMDGPU_ASAN_BIN_DIR}")
add_dependencies(amdgpu-asan amdgpu-asan-launcher amdgpu-asan-probe amdgpu-asan-hiprtc hiprtc-trial)
