# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

# Copies the current folder's source to lib/amdgpu-asan/source, where the command finds it.
function(amdgpu_asan_install_source)
  cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME name)
  set(folder "${AMDGPU_ASAN_LIB_DIR}/source/${name}")
  file(GLOB sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp *.h *.inc compile_flags.txt)
  # The command would also compile the copy of a file that has since been removed.
  file(GLOB copies RELATIVE "${folder}" "${folder}/*")
  foreach(copy IN LISTS copies)
    if(NOT copy IN_LIST sources)
      file(REMOVE "${folder}/${copy}")
    endif()
  endforeach()
  foreach(source IN LISTS sources)
    configure_file("${source}" "${folder}/${source}" COPYONLY)
  endforeach()
endfunction()
