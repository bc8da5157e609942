# A script for `cmake -P`: writes the code objects in OBJECTS to OUTPUT, as C++ arrays and a table of them by GPU name.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

set(arrays "")
set(rows "")
foreach(object IN LISTS OBJECTS)
  get_filename_component(gpu "${object}" NAME_WE)
  file(READ "${object}" bytes HEX)
  string(REGEX REPLACE ".." "0x\\0," bytes "${bytes}")
  string(APPEND arrays "alignas(8) static constexpr u8 k_${gpu}[] = {${bytes}};\n")
  string(APPEND rows "    {\"${gpu}\", k_${gpu}, sizeof(k_${gpu})},\n")
endforeach()
file(WRITE "${OUTPUT}" "${arrays}static constexpr EmbeddedCodeObject kCodeObjects[] = {\n${rows}};\n")
