// A Python extension module with two HIP blocks: one is freed when the module
// is torn down, the other by a static destructor.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "test_program.h"

#include <Python.h>
#include <hip/hip_runtime_api.h>

namespace {

struct Block {
  void *address = nullptr;
  Block() { EXPECT_OK(hipMalloc(&address, 100)); }
  ~Block() { EXPECT_OK(hipFree(address)); }
};

Block *ofModule;

} // namespace

PyMODINIT_FUNC PyInit_extension() {
  static const Block ofLibrary;
  ofModule = new Block;
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "extension"};
  definition.m_free = [](void *) { delete ofModule; };
  return PyModule_Create(&definition);
}
