# Read by compiler-rt's CMake right after its project(): adds this folder's sources to ASan's targets.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

set(AMDGPU_ASAN_LIB "${CMAKE_CURRENT_LIST_DIR}")
include("${AMDGPU_ASAN_LIB}/CanaryKernel.cmake")
include_directories("${AMDGPU_ASAN_LIB}")
add_compile_definitions(SANITIZER_AMDGPU=$<BOOL:${AMDGPU_ASAN_BACKEND}>)

# Stack frames and failed checks must show no path of the build machine. A SUMMARY line names the first frame whose path
# lacks /compiler-rt/lib/, so our files are mapped into that folder too. Relative paths are also mapped, for ccache.
macro(rename_in_output folder name)
  file(RELATIVE_PATH relative "${CMAKE_BINARY_DIR}" "${folder}")
  foreach(language CXX ASM)
    # The global flags are used, since compiler-rt overwrites its targets' own options.
    string(APPEND CMAKE_${language}_FLAGS " \"-ffile-prefix-map=${folder}=${name}\"")
    if(relative)
      string(APPEND CMAKE_${language}_FLAGS " \"-ffile-prefix-map=${relative}=${name}\"")
    endif()
  endforeach()
endmacro()
rename_in_output("${CMAKE_BINARY_DIR}" /amdgpu-asan)
rename_in_output("${CMAKE_SOURCE_DIR}" /amdgpu-asan/compiler-rt)
rename_in_output("${AMDGPU_ASAN_LIB}" /amdgpu-asan/compiler-rt/lib)

function(add_amdgpu_asan_sources)
  add_library(sanitizer_common STATIC
    $<TARGET_OBJECTS:RTSanitizerCommon.x86_64>
    $<TARGET_OBJECTS:RTSanitizerCommonLibc.x86_64>
    $<TARGET_OBJECTS:RTSanitizerCommonSymbolizer.x86_64>)
  if(NOT AMDGPU_ASAN_BACKEND)
    return()
  endif()

  file(GLOB_RECURSE sources CONFIGURE_DEPENDS "${AMDGPU_ASAN_LIB}/sanitizer_common/*.cpp" "${AMDGPU_ASAN_LIB}/asan/*.cpp")
  # One set of objects serves the static and the shared runtime.
  add_library(RTAsan_amdgpu OBJECT ${sources})
  add_canary_kernel(RTAsan_amdgpu)
  get_target_property(asan_options RTAsan_dynamic.x86_64 COMPILE_OPTIONS)
  separate_arguments(warnings UNIX_COMMAND "${AMDGPU_ASAN_WARNINGS}")
  list(FILTER asan_options EXCLUDE REGEX "^-Wno-(format|unused-parameter)$")
  target_compile_options(RTAsan_amdgpu PRIVATE ${asan_options} ${warnings})
  # As system headers, compiler-rt's own files are spared our warnings.
  target_include_directories(RTAsan_amdgpu SYSTEM PRIVATE "${CMAKE_SOURCE_DIR}/lib")
  foreach(runtime clang_rt.asan-x86_64 clang_rt.asan-dynamic-x86_64)
    target_sources(${runtime} PRIVATE $<TARGET_OBJECTS:RTAsan_amdgpu>)
  endforeach()

  # The shared runtime loads before all other libraries, and the system's libstdc++ must not come with it: ROCm may
  # bring a newer one. So the runtime links a private copy of what it needs: type information and the demangler.
  get_target_property(libraries clang_rt.asan-dynamic-x86_64 LINK_LIBRARIES)
  list(TRANSFORM libraries REPLACE "^stdc\\+\\+$" "supc++")
  set_target_properties(clang_rt.asan-dynamic-x86_64 PROPERTIES LINK_LIBRARIES "${libraries}")
  target_link_options(clang_rt.asan-dynamic-x86_64 PRIVATE LINKER:--exclude-libs=libsupc++.a,--undefined=__cxa_demangle)
endfunction()
cmake_language(DEFER CALL add_amdgpu_asan_sources)
