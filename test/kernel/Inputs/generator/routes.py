"""The ways by which a pointer gets from its object to an access."""
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
from dataclasses import dataclass
from typing import Callable


@dataclass(frozen=True)
class Origin:
    """The index that the pointer starts at. The accesses make up for it."""

    name: str
    index: Callable  # Of the object's count.


# The far ones are odd, so that they are never the start of another block.
START = Origin("start", lambda count: 0)
ORIGINS = 5 * [START] + [
    Origin("middle", lambda count: count // 2),
    Origin("end", lambda count: count),
    Origin("1-based", lambda count: -1),
    Origin("far below", lambda count: -100003),
    Origin("far above", lambda count: 4099),
]


@dataclass(frozen=True)
class Carrier:
    """`code` may change `p` on the way, and leaves it as it was. `other` points elsewhere."""

    name: str
    code: str
    hides_object: bool = False  # From the compiler.
    is_integer: bool = False


CARRIERS = 4 * [Carrier("direct", "")] + [
    Carrier("select", "p = zero ? other : p;"),
    Carrier("divergent select", "p = t + zero < all ? p : other;"),
    Carrier("select of variables", "__shared__ T spare[3];\np = zero ? spare : p;"),
    Carrier("swap", "for (int j = 0; j < zero + 2; ++j) {\n  T *was = p;\n  p = other;\n"
            "  other = was;\n}"),
    Carrier("table", "T *table[3] = {other, p, other};\np = table[zero + 1];", True),
    Carrier("memory", "T *volatile slot = p;\np = slot;", True),
    Carrier("returned", "p = moved(p, zero);", True),
    Carrier("tagged", "volatile size_t tagged = size_t(p) ^ 5UL << 60;\n"
            "p = reinterpret_cast<T *>(tagged ^ 5UL << 60);", True, is_integer=True),
]


@dataclass(frozen=True)
class Place:
    """Where the loop is. `BODY` stands for it, and `NAME` for a name that is free."""

    name: str
    at_file_scope: str
    in_kernel: str
    hides_object: bool = False


def function(head, parameter, prologue=""):
    return (f"template <typename T, typename I>\n{head} unsigned NAME({parameter}, PARAMETERS) {{\n"
            f"  unsigned sum = 0;\n{prologue}  BODY\n  return sum;\n}}")


PLACES = 4 * [Place("kernel", "", "BODY")] + [
    Place("lambda", "", "[&] {\n  BODY\n}();"),
    Place("inlined", function("__device__ __forceinline__", "T *p"),
          "sum = NAME<T, I>(p, ARGUMENTS);"),
    Place("called", function("CALLED", "T *p"), "sum = NAME<T, I>(p, ARGUMENTS);", True),
    Place("called with a view", function("CALLED", "View<T> view", "  T *p = view.data;\n"),
          "sum = NAME<T, I>(View<T>{1, p}, ARGUMENTS);", True),
]
