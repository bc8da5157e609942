"""The shapes of loops, each as code and as the indices that it visits."""
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
from dataclasses import dataclass
from typing import Callable


@dataclass(frozen=True)
class Loop:
    """`code` has the counter's type I, a bound n, the work-item t of all, and a pointer p.

    A line `@INDEX` stands for an access of that element, and `@*POINTER` for one through a
    pointer made from `FIRST`, the address of element 0. `visits(n, t, all)` gives the
    indices, in a list for each such line.
    """

    name: str
    code: str
    visits: Callable

    @property
    def sites(self):
        return self.code.count("@")

    @property
    def has_pointer(self):
        return "FIRST" in self.code


LOOPS = [
    Loop("single", "@n", lambda n, t, all: [[n]]),
    Loop("by lane", "@t", lambda n, t, all: [[t]]),
    Loop("guarded", "if (t < n)\n  @t", lambda n, t, all: [[t] * (t < n)]),
    Loop("last lane", "if (t == all - 1)\n  @t + n",
         lambda n, t, all: [[t + n] * (t == all - 1)]),
    Loop("up", "for (I i = 0; i < n; ++i)\n  @i", lambda n, t, all: [range(n)]),
    Loop("inclusive", "for (I i = 0; i <= n; ++i)\n  @i", lambda n, t, all: [range(n + 1)]),
    Loop("down", "for (I i = n; i-- > 0;)\n  @i", lambda n, t, all: [range(n)]),
    Loop("mirrored", "for (I i = 0; i != n; ++i)\n  @n - 1 - i", lambda n, t, all: [range(n)]),
    Loop("strided", "for (I i = 0; i < 3 * n; i += 3)\n  @i",
         lambda n, t, all: [range(0, 3 * n, 3)]),
    Loop("unknown stride", "for (I i = 0; i < n; ++i)\n  @i * (zero + 2)",
         lambda n, t, all: [range(0, 2 * n, 2)]),
    Loop("unknown direction", "for (I i = 0; i < n; ++i)\n  @n - 1 + long(i) * (zero - 1)",
         lambda n, t, all: [range(n)]),
    Loop("grid-stride", "for (I i = t; i < 9 * n; i += all)\n  @i",
         lambda n, t, all: [range(t, 9 * n, all)]),
    Loop("rows", "for (I i = 0; i < n; ++i)\n  for (I j = 0; j < 3; ++j)\n    @i * 3 + j",
         lambda n, t, all: [range(3 * n)]),
    Loop("columns", "for (I i = 0; i < n; ++i)\n  for (I j = n; j-- > 0;)\n    @j * n + i",
         lambda n, t, all: [range(n * n)]),
    Loop("triangle", "for (I i = 0; i < n; ++i)\n  for (I j = 0; j <= i; ++j)\n    @i + j",
         lambda n, t, all: [[i + j for i in range(n) for j in range(i + 1)]]),
    Loop("divergent count", "for (I i = 0; i <= t % n; ++i)\n  @i",
         lambda n, t, all: [range(t % n + 1)]),
    Loop("early exit", "for (I i = 0; i < 100; ++i) {\n  if (i == (n ^ zero))\n    break;\n"
         "  @i\n}", lambda n, t, all: [range(n)]),
    Loop("late exit", "for (I i = 0; i < 100; ++i) {\n  @i\n  if (i * i >= n * n + zero)\n"
         "    break;\n}", lambda n, t, all: [range(n + 1)]),
    Loop("skipping", "for (I i = 0; i < 2 * n; ++i)\n  if (i < n && (i + t) % 3 != 1)\n    @i",
         lambda n, t, all: [[i for i in range(n) if (i + t) % 3 != 1]]),
    Loop("never entered", "for (I i = 0; i < I(zero); ++i)\n  @i + 100\n@n",
         lambda n, t, all: [[], [n]]),
    Loop("ring", "for (I i = 0; i < 2 * n; ++i)\n  @(i + t) % n",
         lambda n, t, all: [[(i + t) % n for i in range(2 * n)]]),
    Loop("masked", "@(t + n) & 15", lambda n, t, all: [[(t + n) & 15]]),
    Loop("guarded difference", "if (t + 3 >= n)\n  @t + 3 - n\n@all + 3",
         lambda n, t, all: [[t + 3 - n] * (t + 3 >= n), [all + 3]]),
    Loop("tree", "for (I i = 8; i > 0; i /= 2)\n  if (t < i)\n    @t + i",
         lambda n, t, all: [[t + i for i in (8, 4, 2, 1) if t < i]]),
    Loop("wrapping index", "for (unsigned i = zero - 2; i != n; ++i)\n  @i + 2U + zero",
         lambda n, t, all: [range(n + 2)]),
    Loop("halving", "for (I i = 4 * n; i > 0; i /= 2)\n  @i",
         lambda n, t, all: [[4 * n >> i for i in range((4 * n).bit_length())]]),
    Loop("wrapping counter", "for (unsigned char i = 254; i != n; ++i)\n"
         "  @(unsigned char)(i + 2)", lambda n, t, all: [range(n + 2)]),
    Loop("pointer up", "for (T *q = FIRST, *end = q + n; q != end; ++q)\n  @*q",
         lambda n, t, all: [range(n)]),
    Loop("pointer down", "for (T *q = FIRST + n; q-- != FIRST;)\n  @*q",
         lambda n, t, all: [range(n)]),
    Loop("pointer by lane", "T *q = FIRST + t;\nfor (I i = 0; i < 2; ++i, q += all)\n  @*q",
         lambda n, t, all: [[t, t + all]]),
    Loop("neighbours", "@t + 4\n@t\n@t + 8", lambda n, t, all: [[t + 4], [t], [t + 8]]),
    Loop("stencil", "for (I i = 0; i < n; ++i) {\n  @i + 16\n  @i\n  @i + 32\n}",
         lambda n, t, all: [range(16, n + 16), range(n), range(32, n + 32)]),
]

COUNTERS = ["int", "unsigned", "long", "size_t", "short"]
