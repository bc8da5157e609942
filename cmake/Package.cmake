# What other build systems use, and the installation. The build tree gets the same files, in the same places.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

include(CMakePackageConfigHelpers)

set(templates "${CMAKE_CURRENT_LIST_DIR}/package")
set(package_dir "${PROJECT_BINARY_DIR}/lib/cmake/AmdgpuAsan")
set(rocm_root "${AMDGPU_ASAN_LIB_DIR}/rocm")

# Relative, so that the tree can be moved.
function(add_relative_link target link)
  cmake_path(GET link PARENT_PATH folder)
  cmake_path(RELATIVE_PATH target BASE_DIRECTORY "${folder}")
  file(MAKE_DIRECTORY "${folder}")
  file(CREATE_LINK "${target}" "${link}" SYMBOLIC)
endfunction()

# HIP's CMake package takes the headers in ../lib/clang from the real file of a compiler named *clang++*.
foreach(driver clang clang++ hipcc)
  set(launcher "${rocm_root}/bin/amdgpu-asan-${driver}")
  configure_file("${templates}/launcher.in" "${launcher}" @ONLY)
  add_relative_link("${launcher}" "${AMDGPU_ASAN_BIN_DIR}/amdgpu-asan-${driver}")
endforeach()
add_relative_link("${rocm_root}/bin/amdgpu-asan-hipcc" "${rocm_root}/bin/hipcc")
add_relative_link("${AMDGPU_ASAN_RESOURCE_DIR}" "${rocm_root}/lib/clang/${LLVM_VERSION_MAJOR}")
configure_file("${templates}/real-rocm.cmake" "${rocm_root}" COPYONLY)
configure_file("${templates}/hip-lang-config.cmake" "${rocm_root}/lib/cmake/hip-lang/hip-lang-config.cmake" COPYONLY)
foreach(name hip-config hip-config-version)
  configure_file("${templates}/${name}.cmake" "${rocm_root}/lib/cmake/hip/${name}.cmake" COPYONLY)
endforeach()

configure_file("${templates}/toolchain.cmake" "${AMDGPU_ASAN_LIB_DIR}" COPYONLY)
configure_file("${templates}/AmdgpuAsanConfig.cmake.in" "${package_dir}/AmdgpuAsanConfig.cmake" @ONLY)
configure_file("${templates}/AmdgpuAsanTargetChecks.cmake" "${package_dir}" COPYONLY)
write_basic_package_version_file("${package_dir}/AmdgpuAsanConfigVersion.cmake" COMPATIBILITY AnyNewerVersion)

foreach(name amdgpu-asan amdgpu-asan-host-clang amdgpu-asan-host-gcc)
  configure_file("${templates}/${name}.pc.in" "${PROJECT_BINARY_DIR}/lib/pkgconfig/${name}.pc" @ONLY)
endforeach()
# GCC links -lasan, and finds this first.
add_relative_link("${AMDGPU_ASAN_RESOURCE_DIR}/lib/linux/libclang_rt.asan-x86_64.so"
  "${AMDGPU_ASAN_LIB_DIR}/gcc/libasan.so")

# A configuration file cannot read the environment, so there is one for each kind of checks.
set(configs)
foreach(checks bounds shadow)
  list(APPEND configs "${AMDGPU_ASAN_LIB_DIR}/amdgpu-asan-${checks}.cfg")
  add_custom_command(OUTPUT "${AMDGPU_ASAN_LIB_DIR}/amdgpu-asan-${checks}.cfg"
    COMMAND "${CMAKE_COMMAND}" "-DPREFIX=${PROJECT_BINARY_DIR}" "-DCLANG=${LLVM_TOOLS_BINARY_DIR}/clang"
      "-DCHECKS=${checks}" -P "${templates}/WriteClangConfig.cmake"
    DEPENDS amdgpu-asan "${templates}/WriteClangConfig.cmake"
    VERBATIM)
endforeach()
# The released name keeps the checks that obey a later -fno-gpu-sanitize or ignore list.
add_relative_link("${AMDGPU_ASAN_LIB_DIR}/amdgpu-asan-shadow.cfg" "${AMDGPU_ASAN_LIB_DIR}/amdgpu-asan.cfg")
add_custom_target(clang-config ALL DEPENDS ${configs})
add_dependencies(clang-config runtime)

# Checked builds find the header among the parts. The link is for all other builds.
set(header "include/sanitizer/amdgpu_asan_interface.h")
configure_file("${PROJECT_SOURCE_DIR}/${header}" "${AMDGPU_ASAN_LIB_DIR}/${header}" COPYONLY)
add_relative_link("${AMDGPU_ASAN_LIB_DIR}/${header}" "${PROJECT_BINARY_DIR}/${header}")

configure_file("${PROJECT_SOURCE_DIR}/docs/amdgpu-asan.1.in" "${PROJECT_BINARY_DIR}/share/man/man1/amdgpu-asan.1" @ONLY)

# The command finds its parts by their place, so these folders are not to be chosen.
install(DIRECTORY "${PROJECT_BINARY_DIR}/bin" "${PROJECT_BINARY_DIR}/include" "${PROJECT_BINARY_DIR}/share"
  DESTINATION . USE_SOURCE_PERMISSIONS)
install(DIRECTORY "${AMDGPU_ASAN_LIB_DIR}" "${PROJECT_BINARY_DIR}/lib/cmake" "${PROJECT_BINARY_DIR}/lib/pkgconfig"
  DESTINATION lib USE_SOURCE_PERMISSIONS)
install(FILES README.md LICENSE.TXT DESTINATION share/doc/amdgpu-asan)
install(DIRECTORY docs examples DESTINATION share/doc/amdgpu-asan PATTERN "*.in" EXCLUDE)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_NAME amdgpu-asan)
set(CPACK_PACKAGE_CONTACT "The amdgpu-asan project")
set(CPACK_PACKAGE_VENDOR "${CPACK_PACKAGE_CONTACT}")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "AddressSanitizer for AMD GPU memory")
set(CPACK_PACKAGE_DESCRIPTION
  "Reports overflows, use after free, wrong frees and leaks in HIP and HSA\nprograms, in kernels and on the host.")
set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}")
set(CPACK_RESOURCE_FILE_LICENSE "${PROJECT_SOURCE_DIR}/LICENSE.TXT")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The compiler, its bundler and linker, the symbolizer, what our links point to, and what a HIP program needs.
set(llvm ${LLVM_VERSION_MAJOR})
string(JOIN ", " CPACK_DEBIAN_PACKAGE_DEPENDS
  clang-${llvm} clang-tools-${llvm} lld-${llvm} llvm-${llvm} libclang-common-${llvm}-dev libclang-rt-${llvm}-dev
  "rocm-device-libs | rocm-device-libs-17 | rocm-device-libs-21 | rocm-device-libs-22"
  "libamdhip64-dev | hip-dev" "libamd-comgr2 | libamd-comgr3 | comgr")
include(CPack)
