# Target `pass`: the bounds checks as a plugin for each of the distribution's clangs, with their device runtime.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

option(AMDGPU_ASAN_OTHER_CLANGS "Also build the pass for the later clangs in /usr/lib whose headers are installed" ON)

# For any other clang, the `amdgpu-asan` command builds the plugin from this copy of the source.
amdgpu_asan_install_source()

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
# The flags turn RTTI off, so that the plugin loads whether or not LLVM was built with RTTI.
file(STRINGS compile_flags.txt flags)
add_custom_target(pass ALL)
add_dependencies(runtime pass)

function(add_plugin major clang headers)
  set(folder "${AMDGPU_ASAN_LIB_DIR}/pass/${major}")
  # The plugin links no library of LLVM. Those symbols come from the clang that loads it.
  add_library(pass-${major} MODULE ${sources})
  target_compile_options(pass-${major} PRIVATE ${flags} ${AMDGPU_ASAN_WARNINGS})
  target_include_directories(pass-${major} PRIVATE ..)
  target_include_directories(pass-${major} SYSTEM PRIVATE ${headers})
  # Parsing LLVM's headers takes most of the build time, so all sources form one translation unit.
  set_target_properties(pass-${major} PROPERTIES
    CXX_STANDARD 17 UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0
    PREFIX "" OUTPUT_NAME asan_pass LIBRARY_OUTPUT_DIRECTORY "${folder}")
  amdgpu_asan_add_gpu_bitcode("${folder}/bounds.bc" "${clang}" asan_bounds_runtime.cpp)
  add_custom_target(bounds-runtime-${major} DEPENDS "${folder}/bounds.bc")
  add_dependencies(pass pass-${major} bounds-runtime-${major})
endfunction()

add_plugin(${LLVM_VERSION_MAJOR} "${CMAKE_CXX_COMPILER}" "${LLVM_INCLUDE_DIRS}")

file(GLOB stale_versions "${AMDGPU_ASAN_LIB_DIR}/pass/*/clang-version")
if(stale_versions)
  file(REMOVE ${stale_versions})
endif()
file(GLOB majors RELATIVE /usr/lib /usr/lib/llvm-*)
list(TRANSFORM majors REPLACE "^llvm-" "")
foreach(major IN LISTS majors)
  set(llvm "/usr/lib/llvm-${major}")
  # Clangs that are newer than the pass supports are skipped, so that they cannot fail the build.
  if(AMDGPU_ASAN_OTHER_CLANGS AND major GREATER LLVM_VERSION_MAJOR AND major LESS_EQUAL 22
     AND EXISTS "${llvm}/bin/clang" AND EXISTS "${llvm}/include/llvm/IR/Module.h")
    add_plugin(${major} "${llvm}/bin/clang" "${llvm}/include")
    # The `amdgpu-asan` command uses this plugin only with a clang whose --version prints the same text.
    execute_process(COMMAND "${llvm}/bin/clang" --version OUTPUT_VARIABLE version COMMAND_ERROR_IS_FATAL ANY)
    file(WRITE "${AMDGPU_ASAN_LIB_DIR}/pass/${major}/clang-version" "${version}")
  endif()
endforeach()
