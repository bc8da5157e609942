"""The object that a kernel works on: its elements, and where it is stored."""
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
from dataclasses import dataclass

SHARED_GRANULE = 512


@dataclass(frozen=True)
class Element:
    name: str
    size: int
    parts: int = 1  # What valueOf() adds up.
    is_struct: bool = False
    has_atomics: bool = False


ELEMENTS = [
    Element("char", 1), Element("short", 2), Element("float", 4), Element("double", 8),
    Element("int", 4, has_atomics=True), Element("unsigned long long", 8, has_atomics=True),
    Element("Quad", 16, 4), Element("Triple", 12, 3, is_struct=True),
    Element("Mixed", 24, 3, is_struct=True), Element("Packed", 7, 3, is_struct=True),
]


def initial(index):
    """As in generated.h."""
    return index % 64 + 1


class Storage:
    """Each method that takes a kernel gives its part of that kernel's code."""

    overflow = ""  # The kind of report.
    is_writable = True
    is_per_thread = False
    is_local = False  # In shared or per-thread memory.
    has_redzone = True  # Behind it.
    starts_mapping = False  # An access in front of it may fault.
    has_byte_size = False  # It may end within an element.
    release = ""  # Frees `block`.

    def __init__(self, name):
        self.name = name

    def at_file_scope(self, kernel):
        return []

    def on_host(self, kernel):
        """Defines `block`, the kernel's first argument."""
        return ["T *block = nullptr;"]

    def in_kernel(self, kernel):
        return []

    def variable(self, kernel):
        return f"{kernel.name}_data"

    def identity(self, kernel):
        """What tells the object from others in a report."""
        return self.variable(kernel)

    def dynamic_shared_bytes(self, kernel):
        return 0

    def far_index(self, kernel):
        """An index far outside at which a read does not fault, or None."""
        return "jumpFrom<T>(block)"


class Block(Storage):
    overflow = "heap-buffer-overflow"
    has_byte_size = True

    def __init__(self, name, allocate, release):
        super().__init__(name)
        self.allocate, self.release = allocate, release

    def on_host(self, kernel):
        return [f"T *block = filled<T>({self.allocate}({kernel.size}), {kernel.size});"]

    def variable(self, kernel):
        return "block"

    def identity(self, kernel):
        return f"block of {kernel.name}"


class Global(Storage):
    overflow = "global-buffer-overflow"

    def __init__(self, name):
        super().__init__(name)
        self.is_writable = name != "__constant__"
        self.starts_mapping = name == "__managed__"
        self.has_redzone = name != "__managed__"

    def at_file_scope(self, kernel):
        return [f"{self.name} {kernel.element.name} {self.variable(kernel)}[{kernel.count}];"]

    def on_host(self, kernel):
        address = ("reinterpret_cast<char *>" if self.name == "__managed__" else "addressOf")
        return [f"T *block = filled<T>({address}({self.variable(kernel)}), {kernel.size});"]


class Table(Storage):
    """The optimizer knows its contents."""

    overflow = "global-buffer-overflow"
    is_writable = False

    def at_file_scope(self, kernel):
        name = kernel.element.name
        return [f"__device__ const {name} {self.variable(kernel)}[] = {{",
                *(f"  make<{name}>({initial(index)})," for index in range(kernel.count)), "};"]

    def far_index(self, kernel):
        return None


class Local(Storage):
    is_local = True
    has_redzone = False

    def far_index(self, kernel):
        return str(kernel.count + 3)


class Shared(Local):
    overflow = "shared-buffer-overflow"

    def far_index(self, kernel):
        reach = kernel.size + 3 * kernel.element.size
        return super().far_index(kernel) if reach <= SHARED_GRANULE // 2 else None

    def declaration(self, kernel):
        return f"__shared__ T {self.variable(kernel)}[{kernel.count}];"

    def in_kernel(self, kernel):
        # An access outside the launch's granules could fault. This comes first, for its
        # alignment, and moves the object's end to the first half of a granule.
        padding = 128 + -kernel.size % SHARED_GRANULE // 64 * 64
        room = [f"alignas(64) __shared__ volatile char below[{padding}];", "below[zero] = 0;"]
        return [*(room if kernel.bug else []), self.declaration(kernel),
                f"for (int j = threadIdx.x; j < {kernel.count}; j += blockDim.x)",
                f"  {self.variable(kernel)}[j] = make<T>(initial(j + zero));",
                "__syncthreads();"]


class DynamicShared(Shared):
    has_byte_size = True

    def declaration(self, kernel):
        return f"extern __shared__ T {self.variable(kernel)}[];"

    def dynamic_shared_bytes(self, kernel):
        return kernel.size


class PerThread(Local):
    overflow = "stack-buffer-overflow"
    is_per_thread = True

    def in_kernel(self, kernel):
        declaration = [f"T {self.variable(kernel)}[{kernel.count}];"]
        if kernel.bug:  # An access outside the whole stack would fault.
            room = kernel.size + 5 * kernel.element.size
            declaration = [f"volatile char below[{room}];", *declaration,
                           f"volatile char above[{room}];", "below[zero] = above[zero] = 0;"]
        return [*declaration,
                f"for (int j = 0; j < {kernel.count}; ++j)",
                f"  {self.variable(kernel)}[j] = make<T>(initial(j + zero));"]


BLOCKS = [
    Block("device", "onDevice<char>", "EXPECT_OK(hipFree(block));"),
    Block("pinned", "pinned<char>", "EXPECT_OK(hipHostFree(block));"),
    Block("managed", "managed", ""),  # A free unmaps it, so a use would end the program.
    Block("pool", "pooled", "freePooled(block);"),
]
GLOBALS = [Global("__device__"), Global("__constant__"), Global("__managed__"), Table("table")]
STORAGES = BLOCKS + GLOBALS + 2 * [
    Shared("shared"), DynamicShared("dynamic shared"), PerThread("per-thread")]
