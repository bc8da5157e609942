# Uses HIP from Python: use_hip.py LIBAMDHIP64 EXTENSION MODE...
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
import atexit
import ctypes
import importlib.util
import subprocess
import sys

SIZE = 100
DEVICE_TO_HOST = 2
hip = ctypes.CDLL(sys.argv[1])


class Buffer:
    def __init__(self):
        self.address = ctypes.c_void_p()
        self.free = hip.hipFree
        assert hip.hipMalloc(ctypes.byref(self.address), SIZE) == 0
        assert hip.hipMemset(self.address, 7, SIZE) == 0

    def read(self, size=SIZE):
        result = ctypes.create_string_buffer(size)
        assert hip.hipMemcpy(result, self.address, size, DEVICE_TO_HOST) == 0
        return result.raw

    def __del__(self):
        self.free(self.address)


def correct():
    assert Buffer().read() == bytes([7] * SIZE)
    # These are freed at different stages of the interpreter's end.
    global kept
    kept = Buffer()
    sys.kept = Buffer()
    cycle = Buffer()
    cycle.itself = cycle
    atexit.register(Buffer().read)


def extension():
    spec = importlib.util.spec_from_file_location("extension", sys.argv[2])
    sys.extension = importlib.util.module_from_spec(spec)


def children():
    assert subprocess.check_output("echo b a | xargs -n1 | sort",
                                   shell=True) == b"a\nb\n"
    subprocess.check_call([sys.executable, *sys.argv[:3], "correct"])


def overrun():
    Buffer().read(SIZE + 1)


def free_twice():
    hip.hipFree(Buffer().address)


for mode in sys.argv[3:]:
    globals()[mode]()
