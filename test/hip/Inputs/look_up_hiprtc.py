"""Usage: look_up_hiprtc.py LIBRARY

Fails unless a kernel that the library compiles has the bounds checks.
"""
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
import ctypes
import sys

process = ctypes.CDLL(None)
assert not hasattr(process, "hiprtcCompileProgram"), "hiprtc is found before it is loaded"

hiprtc = ctypes.CDLL(sys.argv[1])
program, size = ctypes.c_void_p(), ctypes.c_size_t()
source = b"__global__ void store(int *to, int at) { to[at] = 1; }"
options = (ctypes.c_char_p * 1)(b"--offload-arch=gfx1030")
assert hiprtc.hiprtcCreateProgram(ctypes.byref(program), source, b"store.hip", 0, None, None) == 0
assert hiprtc.hiprtcCompileProgram(program, 1, options) == 0
assert hiprtc.hiprtcGetCodeSize(program, ctypes.byref(size)) == 0
code = ctypes.create_string_buffer(size.value)
assert hiprtc.hiprtcGetCode(program, code) == 0
assert b"__asan_bounds" in code.raw
assert not hasattr(process, "LLVMGetVersion"), "LLVM has entered the global scope"
