"""Kernels and copies that write parts of memory, and a model of which bytes are written."""
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
import re
from random import Random

from races import TYPES

SIZE = 1024
ITEMS = 96
BLOCKS = ["first", "second"]


class Case:
    """Runs on two blocks of its own. `kernels` and `host` are its lines of source."""

    def __init__(self, seed, number):
        self.name = f"k{number}"
        self.random = Random(f"{seed} {number}")
        self.written = {name: [False] * SIZE for name in BLOCKS}
        self.kernels, self.host = [], []
        self.reads = 0
        self.last_read = set()  # The memory that the last kernel reads or copies from.
        self.bad_reads = {}  # The offsets that a report may name, by the read's number.
        for turn in range(3):
            for _ in range(self.random.randrange(3)):
                self.host_step()
            self.kernel(f"{self.name}_{turn}")

    def span(self, size, alignment=1):
        return self.random.randrange((SIZE - size) // alignment + 1) * alignment

    def mark(self, memory, start, size):
        self.written[memory][start:start + size] = [True] * size

    def carry(self, target, to, source, start, size):
        self.written[target][to:to + size] = self.written[source][start:start + size]

    def carry_in_kernel(self, target, to, source, start, size):
        """A block's written bytes stay so."""
        before = self.written[target][to:to + size]
        self.carry(target, to, source, start, size)
        for at, was_written in enumerate(before, to):
            self.written[target][at] |= was_written and target in BLOCKS

    def host_step(self):
        random = self.random
        target, source = random.sample(BLOCKS, 2)
        size = random.choice([random.randint(1, SIZE), random.randint(1, SIZE // 4) * 4])
        to = self.span(size, random.choice([1, 4]))
        kind = random.choice(["set", "upload", "rows", "copy"])
        if kind == "copy":
            start = self.span(size, random.choice([1, 4]))
            self.carry(target, to, source, start, size)
            # It is queued behind the last kernel, which has yet to write its source. But it
            # would hide that kernel's bad reads of its target.
            self.host += ["finish();"] * (target in self.last_read)
            self.host += [f"EXPECT_OK(hipMemcpyAsync({target} + {to}, {source} + {start}, {size}, "
                          "hipMemcpyDefault));", "finish();"]
            return
        if kind == "rows":
            pitch = random.randint(8, 64)
            width, rows = random.randint(1, pitch), SIZE // 64
            to = self.span(pitch * rows)
            call = f"hipMemset2D({target} + {to}, {pitch}, 1, {width}, {rows})"
            for row in range(rows):
                self.mark(target, to + row * pitch, width)
        else:
            self.mark(target, to, size)
            call = (f"hipMemset({target} + {to}, 1, {size})" if kind == "set" else
                    f"hipMemcpy({target} + {to}, zeros, {size}, hipMemcpyDefault)")
        # A write counts from when it is queued, which could hide an earlier kernel's bug.
        self.host += ["finish();", f"EXPECT_OK({call});"]

    def pointer(self, memory, start, width):
        place = f"{memory} + {start} + item * {width}"
        return f"opaque({place})" if self.random.random() < 0.3 else place

    def readable_span(self, memory, size, width):
        """Most reads are to be correct."""
        starts = [self.span(size, width) for _ in range(30)]
        return min(starts, key=lambda start: self.written[memory][start:start + size].count(False))

    def kernel_step(self):
        random = self.random
        memory = random.choice(BLOCKS + ["tile"])
        kind = random.choice(["write", "write", "set", "atomic", "copy", "struct", "read", "read"])
        width = random.choice({"write": list(TYPES), "set": [1, 3, 8, 40], "atomic": [4],
                               "copy": [1, 5, 16, 50], "struct": [2, 8, 12, 48],
                               "read": [1, 2, 4, 8]}[kind])
        count = random.randint(1, min(ITEMS if kind != "read" else 12, SIZE // width))
        size = count * width
        alignment = {"set": 1, "copy": 1, "struct": min(width, 4)}.get(kind, width)
        start = (self.readable_span(memory, size, width) if kind == "read"
                 else self.span(size, alignment))
        place, mark = self.pointer(memory, start, width), ""
        if kind == "read":
            self.reads += 1
            self.last_read.add(memory)
            bad = {at for at in range(start, start + size) if not self.written[memory][at]}
            if bad:
                self.bad_reads[self.reads] = bad
            action = f"sums[item] = digest(*reinterpret_cast<{TYPES[width]} *>({place})) + 1"
            mark = f" // {self.name} read {self.reads}"
        elif kind in ("copy", "struct"):
            # What unwritten shared bytes hold would look like a write that was not seen.
            source = random.choice([each for each in BLOCKS if each != memory])
            origin = self.span(size, alignment)
            self.last_read.add(source)
            self.carry_in_kernel(memory, start, source, origin, size)
            other, record = self.pointer(source, origin, width), f"Record<{width}, {alignment}>"
            action = (f"__builtin_memcpy({place}, {other}, {width}{random.choice(['', ' * one'])})"
                      if kind == "copy" else f"*reinterpret_cast<{record} *>({place}) = "
                      f"*reinterpret_cast<{record} *>({other})")
        else:
            self.mark(memory, start, size)
            element = f"reinterpret_cast<{TYPES.get(width)} *>({place})"
            action = {"write": f"*{element} = filled<{TYPES.get(width)}>(item)",
                      "set": f"__builtin_memset({place}, item, {width} * one)",
                      "atomic": f"atomicAdd({element}, 1)"}[kind]
        return [f"  if (item < {count}) {action};{mark}", "  endStep(tile);"]

    def kernel(self, name):
        self.written["tile"] = [False] * SIZE
        self.last_read = set()
        self.kernels += [f'extern "C" __global__ void {name}(char *first, char *second, '
                         "unsigned *sums, int one) {",
                         f"  alignas(16) __shared__ char tile[{SIZE}];",
                         "  const int item = threadIdx.x;"]
        for _ in range(self.random.randint(3, 8)):
            self.kernels += self.kernel_step()
        self.kernels.append("}")
        self.host.append(f"{name}<<<1, {ITEMS}>>>(first, second, sums, 1);")


def program_lines(cases):
    lines = ['#include "generated_unwritten.h"']
    for case in cases:
        lines += case.kernels
    lines += ["int main() {", "  auto *sums = onDevice<unsigned>(1024);", "  char *first, *second;",
              f"  static const char zeros[{SIZE}] = {{}};"]
    for case in cases:
        lines += [f"  {name} = onDevice<char>({SIZE});" for name in BLOCKS]
        lines += [f"  {line}" for line in case.host + ["finish();", f'say("ran {case.name}");']]
    return lines + ["}"]


def faults_of(cases, lines, output):
    """Compares one run with the model."""
    found = {}
    for report in output.split("ERROR: AddressSanitizer: ")[1:]:
        place = re.search(r"^use-of-uninit.*?\.hip:(\d+).*?located (\d+) bytes inside",
                          report, re.S)
        read = place and re.search(r"// (\w+) read (\d+)$", lines[int(place[1]) - 1])
        if read:
            found[read[1], int(read[2])] = int(place[2])
        else:
            yield f"unexpected {report}"
    for case in cases:
        if f"ran {case.name}\n" not in output:
            yield f"{case.name}: the program ended here"
            return
        for read in range(1, case.reads + 1):
            offset = found.get((case.name, read))
            if offset not in case.bad_reads.get(read, {None}):
                yield f"{case.name} read {read}: " + (
                    "missed" if offset is None else f"reported at offset {offset}")
    yield from (line for line in output.splitlines() if "WARNING" in line)
