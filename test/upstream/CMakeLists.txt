# Sets compiler-rt's own ASan lit suite up to test our resource directory. This
# fills in its templates directly, which spares configuring compiler-rt again.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

set(LIT_SITE_CFG_IN_HEADER "import os")
set(COMPILER_RT_SOURCE_DIR "${AMDGPU_ASAN_COMPILER_RT_SOURCE}")
set(COMPILER_RT_BINARY_DIR "${CMAKE_CURRENT_BINARY_DIR}/compiler-rt")
set(COMPILER_RT_RESOLVED_OUTPUT_DIR "${AMDGPU_ASAN_RESOURCE_DIR}")
set(COMPILER_RT_RESOLVED_LIBRARY_OUTPUT_DIR "${AMDGPU_ASAN_RESOURCE_DIR}/lib/linux")
set(COMPILER_RT_DEFAULT_TARGET_TRIPLE x86_64-unknown-linux-gnu)
set(COMPILER_RT_DEFAULT_TARGET_ARCH x86_64)
set(COMPILER_RT_TEST_COMPILER_ID Clang)
set(HOST_ARCH x86_64)
set(HOST_OS Linux)
set(CAN_SYMBOLIZE 1)
set(HAVE_RPC_XDR_H 0)
set(LLVM_LIBCXX_USED 0)
set(LLVM_TOOLS_DIR "${LLVM_TOOLS_BINARY_DIR}")
set(Python3_EXECUTABLE "${AMDGPU_ASAN_PYTHON}")

set(ASAN_LIT_SOURCE_DIR "${COMPILER_RT_SOURCE_DIR}/test/asan")
set(ASAN_TEST_CONFIG_SUFFIX -x86_64-linux)
set(ASAN_TEST_TARGET_CC "${LLVM_TOOLS_BINARY_DIR}/clang")
set(ASAN_TEST_TARGET_CFLAGS -m64)
set(ASAN_TEST_TARGET_ARCH x86_64)
set(ASAN_TEST_BITS 64)
set(ASAN_TEST_DYNAMIC False)

set(common_template "${COMPILER_RT_SOURCE_DIR}/test/lit.common.configured.in")
file(READ "${common_template}" text)
string(REGEX MATCHALL "[A-Z0-9_]+_PYBOOL" switches "${text}")
foreach(switch IN LISTS switches)
  set(${switch} False)
endforeach()
# lld links the hundreds of programs in half the time.
foreach(switch SANITIZER_CAN_USE_CXXABI COMPILER_RT_HAS_LLD COMPILER_RT_TEST_USE_LLD
    COMPILER_RT_TEST_STANDALONE_BUILD_LIBS COMPILER_RT_HAS_NO_DEFAULT_CONFIG_FLAG)
  set(${switch}_PYBOOL True)
endforeach()

configure_file("${common_template}" compiler-rt/test/lit.common.configured @ONLY)
configure_file("${ASAN_LIT_SOURCE_DIR}/lit.site.cfg.py.in" compiler-rt/asan.cfg.py @ONLY)
configure_file(lit.site.cfg.py.in lit.site.cfg.py @ONLY)
