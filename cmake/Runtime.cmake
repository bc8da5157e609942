# Target `runtime`: ASan with our sources, built by compiler-rt's own CMake, as a clang resource directory.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

include(ExternalProject)
include("${CMAKE_CURRENT_LIST_DIR}/CompilerRtSource.cmake")

option(AMDGPU_ASAN_BACKEND "Compile the AMDGPU back end into the ASan runtime" ON)

if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang" OR NOT CMAKE_CXX_COMPILER_VERSION MATCHES "^19\\.")
  message(FATAL_ERROR "The runtime is built by the clang that it serves. Configure a new build folder with "
                      "-DCMAKE_C_COMPILER=clang-19 -DCMAKE_CXX_COMPILER=clang++-19.")
endif()

set(AMDGPU_ASAN_RESOURCE_DIR "${AMDGPU_ASAN_LIB_DIR}/clang")
set(AMDGPU_ASAN_COMPILER_RT_SOURCE "${PROJECT_BINARY_DIR}/compiler-rt/source/compiler-rt")
set(AMDGPU_ASAN_COMPILER_RT_BUILD "${PROJECT_BINARY_DIR}/compiler-rt/build")
# sanitizer_common alone, for unit tests of what builds on it.
set(AMDGPU_ASAN_COMMON_LIBRARY "${AMDGPU_ASAN_COMPILER_RT_BUILD}/libsanitizer_common.a")

set(hooks_patch "${CMAKE_CURRENT_LIST_DIR}/compiler-rt-hooks.patch")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${hooks_patch}")
find_llvm_source(llvm_source)
make_patched_source("${llvm_source}" "${hooks_patch}" "${PROJECT_BINARY_DIR}/compiler-rt/source")

# Everything but ASan stays the compiler's own: headers, UBSan, libFuzzer, the profile runtime.
execute_process(COMMAND "${CMAKE_CXX_COMPILER}" -print-resource-dir
  OUTPUT_VARIABLE stock_resources OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
file(MAKE_DIRECTORY "${AMDGPU_ASAN_RESOURCE_DIR}/lib/linux")
file(GLOB stock_parts RELATIVE "${stock_resources}"
  "${stock_resources}/include" "${stock_resources}/share" "${stock_resources}/lib/linux/*")
list(FILTER stock_parts EXCLUDE REGEX "libclang_rt\\.asan")
foreach(part IN LISTS stock_parts)
  file(CREATE_LINK "${stock_resources}/${part}" "${AMDGPU_ASAN_RESOURCE_DIR}/${part}" SYMBOLIC)
endforeach()

set(runtime_files
  asan-x86_64.a asan-x86_64.a.syms asan-x86_64.so asan_cxx-x86_64.a asan_cxx-x86_64.a.syms
  asan_static-x86_64.a asan-preinit-x86_64.a)
list(TRANSFORM runtime_files PREPEND "lib/linux/libclang_rt.")
list(TRANSFORM runtime_files PREPEND "${AMDGPU_ASAN_COMPILER_RT_BUILD}/" OUTPUT_VARIABLE built_runtime_files)
list(JOIN AMDGPU_ASAN_WARNINGS " " warnings)

ExternalProject_Add(runtime
  PREFIX "${PROJECT_BINARY_DIR}/compiler-rt"
  SOURCE_DIR "${AMDGPU_ASAN_COMPILER_RT_SOURCE}"
  BINARY_DIR "${AMDGPU_ASAN_COMPILER_RT_BUILD}"
  CMAKE_ARGS
    --log-level=WARNING -Wno-dev
    -DCMAKE_BUILD_TYPE=${CMAKE_BUILD_TYPE}
    -DCMAKE_C_COMPILER=${CMAKE_C_COMPILER}
    -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
    -DCMAKE_C_COMPILER_TARGET=x86_64-linux-gnu
    -DCMAKE_EXPORT_COMPILE_COMMANDS=ON
    -DLLVM_CMAKE_DIR=${LLVM_CMAKE_DIR}
    -DCOMPILER_RT_DEFAULT_TARGET_ONLY=ON
    -DCOMPILER_RT_BUILD_BUILTINS=OFF
    -DCOMPILER_RT_BUILD_CTX_PROFILE=OFF
    -DCOMPILER_RT_BUILD_LIBFUZZER=OFF
    -DCOMPILER_RT_BUILD_MEMPROF=OFF
    -DCOMPILER_RT_BUILD_ORC=OFF
    -DCOMPILER_RT_BUILD_XRAY=OFF
    -DCMAKE_PROJECT_CompilerRT_INCLUDE=${PROJECT_SOURCE_DIR}/lib/AddToCompilerRt.cmake
    -DAMDGPU_ASAN_BACKEND=${AMDGPU_ASAN_BACKEND}
    -DAMDGPU_ASAN_WARNINGS=${warnings}
  BUILD_COMMAND "${CMAKE_COMMAND}" --build . --target asan sanitizer_common
  COMMAND "${CMAKE_COMMAND}" -E copy_if_different ${built_runtime_files} "${AMDGPU_ASAN_RESOURCE_DIR}/lib/linux"
  BUILD_BYPRODUCTS "${AMDGPU_ASAN_COMMON_LIBRARY}"
  BUILD_ALWAYS ON
  USES_TERMINAL_BUILD ON
  INSTALL_COMMAND "")
