// A Python extension module that launches the kernel of app.cpp.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include <Python.h>

int storeAt(int index);

static PyObject *store(PyObject *module, PyObject *index) {
  (void)module;
  return PyLong_FromLong(storeAt((int)PyLong_AsLong(index)));
}

static PyMethodDef methods[] = {{"store", store, METH_O, NULL}, {0}};
static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "extension",
                                 .m_methods = methods};

PyMODINIT_FUNC PyInit_extension(void) { return PyModule_Create(&definition); }
