"""Kernels whose waves share an array, and a model that tells which of their accesses race."""
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import product
from random import Random

TYPES = {1: "uint8_t", 2: "uint16_t", 4: "uint32_t", 8: "uint64_t", 16: "Quad"}
ARRAY_SIZE = 4096
SHAPES = [(128, 1, 1), (256, 1, 1), (16, 12, 1), (10, 5, 4), (130, 1, 1)]


@dataclass(frozen=True)
class Step:
    """The work-items from `low` up to `high` each access one element."""

    operation: str
    width: int
    low: int
    high: int
    factor: int
    shift: int
    value: int
    varies: bool  # The work-item's number is added to the value.
    is_called: bool

    def offset(self, item):
        return (item * self.factor + self.shift) % (ARRAY_SIZE // self.width) * self.width

    def byte(self, item):
        """All bytes of the stored element have it."""
        return (self.value + item * self.varies) % 256

    def code(self):
        index = f"(item * {self.factor} + {self.shift}) % {ARRAY_SIZE // self.width}"
        element = f"reinterpret_cast<{TYPES[self.width]} *>(array)[{index}]"
        byte = f"{self.value} + item * {int(self.varies)}"
        pointer = "opaque" if self.is_called else ""
        place = f"{pointer}(&{element})"
        action = {
            "read": f"sum += digest(*{place})",
            "write": f"*{place} = filled<{TYPES[self.width]}>({byte})",
            "set": f"__builtin_memset({place}, {byte}, {self.width} * one)",
            "atomic": f"__atomic_fetch_add({place}, 1, __ATOMIC_RELAXED)",
        }[self.operation]
        return f"  if (item >= {self.low} && item < {self.high}) {action};"


@dataclass(frozen=True)
class Access:
    line: int
    item: int
    wave: int
    step: Step


def random_step(random, items):
    operation = random.choice(["read", "read", "read", "write", "write", "write", "set", "atomic"])
    width = 4 if operation == "atomic" else random.choice([1, 2, 4, 4, 4, 8, 16])
    low = random.choice([0, 0, random.randrange(items)])
    high = random.choice([items, items, low + 1, random.randint(low + 1, items)])
    factor = random.choice([0, 1, 1, 1, 3])
    return Step(operation, width, low, high, factor, random.choice([0, 0, 1, 64, 100, 256]),
                random.choice([0, 7]), bool(factor) and random.random() < 0.5,
                random.random() < 0.2)


def byte_races(accesses, before):
    """Whether one byte's accesses within an interval race. It held `before`, if that is known."""
    stores = [each for each in accesses if each.step.operation in ("write", "set")]
    values = {each.step.byte(each.item) for each in stores}
    if len({each.wave for each in accesses}) < 2 or values <= {before}:
        return False
    first_of_wave = {each.wave: each for each in reversed(accesses)}
    return (len(values) > 1 or any(each.step.operation == "atomic" for each in accesses)
            or any(each.step.operation == "read" for each in first_of_wave.values()))


class Kernel:
    def __init__(self, seed, number, wave_size, is_optimized):
        random = Random(f"{seed} {number}")
        self.name, self.wave_size = f"k{number}", wave_size
        self.shape = random.choice(SHAPES)
        self.items = self.shape[0] * self.shape[1] * self.shape[2]
        self.is_dynamic = random.random() < 0.3
        barriers = ["__syncthreads()", "calledBarrier()", "sum += __syncthreads_or(item)"]
        # Unoptimized, clang cannot compile the last one for a Radeon.
        self.barrier = random.choice(barriers if is_optimized or wave_size == 64 else barriers[:2])
        # A correct kernel has a barrier only where it needs one, and a bug takes one away.
        self.intervals = [[]]
        while sum(map(len, self.intervals)) < 7:
            step = random_step(random, self.items)
            if self.intervals[-1] and random.random() < 0.3:
                step = replace(random.choice(self.intervals[-1]), low=step.low, high=step.high)
            for changed in (self.intervals[:-1] + [self.intervals[-1] + [step]],
                            self.intervals + [[step]]):
                if not self.races_of(changed, is_strict=True):
                    self.intervals = changed
                    break
        if len(self.intervals) > 1 and random.random() < 0.6:
            at = random.randrange(len(self.intervals) - 1)
            joined = (self.intervals[:at] + [self.intervals[at] + self.intervals[at + 1]]
                      + self.intervals[at + 2:])
            if self.races_of(joined):
                self.intervals = joined
        self.races = self.races_of(self.intervals)
        self.possible_races = self.races_of(self.intervals, is_strict=True)

    def races_of(self, intervals, is_strict=False):
        """By offset, the accesses of each interval that has a race there.

        A store of the value that a byte holds races with an atomic, but that is seen in one
        order only. So it counts only if `is_strict`, which keeps it out of correct kernels.
        """
        found, held, line = defaultdict(list), {}, 0
        for steps in intervals:
            by_offset = defaultdict(list)
            for step in steps:
                for item, byte in product(range(step.low, step.high), range(step.width)):
                    by_offset[step.offset(item) + byte].append(
                        Access(line, item, item // self.wave_size, step))
                line += 1
            for offset, accesses in by_offset.items():
                has_atomic = any(each.step.operation == "atomic" for each in accesses)
                if byte_races(accesses, None if is_strict and has_atomic else held.get(offset)):
                    found[offset].append(accesses)
                for each in accesses:
                    if each.step.operation != "read":
                        held[offset] = (None if each.step.operation == "atomic"
                                        else each.step.byte(each.item))
        return found

    def lines(self):
        yield f'extern "C" __global__ void {self.name}(unsigned *sums, int slowWaves, int one) {{'
        yield ("  extern __shared__ Quad array[];" if self.is_dynamic
               else f"  __shared__ Quad array[{ARRAY_SIZE // 16}];")
        yield "  const int item = flatWorkItem();"
        yield "  unsigned sum = 0;"
        number = 0
        for steps in self.intervals:
            if number:
                yield f"  {self.barrier};"
            for step in steps:
                yield f"  dawdle(slowWaves >> {number % 2}, array);"
                yield f"{step.code()} // {self.name} step {number}"
                number += 1
        yield "  dawdle(0, array);"
        yield "  sums[item] = sum;"
        yield "}"

    def is_true(self, report, steps):
        """Whether the report names two accesses that have a race at its offset."""
        def named(pattern):
            match = re.search(pattern, report, re.DOTALL)
            return match.groups() if match else ()

        def item(*ids):
            x, y, z = map(int, ids)
            return (z * self.shape[1] + y) * self.shape[0] + x

        own = named(r"\.hip:(\d+).*?work-items? \((\d+)(?:\.\.\d+)?,(\d+),(\d+)\)")
        other = named(r"Previous .*?work-item \((\d+),(\d+),(\d+)\).*?\.hip:(\d+)")
        place = named(r"Offset (\d+) is located [^\n]* variable '[^']*array'")
        if not (own and other and place):
            return False
        pair = {(steps.get(int(own[0])), item(*own[1:])),
                (steps.get(int(other[3])), item(*other[:3]))}
        # The offset is that of a granule, which has up to four bytes.
        return len({each // self.wave_size for _, each in pair}) == 2 and any(
            pair <= {(each.line, each.item) for each in accesses}
            for byte in range(4)
            for accesses in self.possible_races.get(int(place[0]) + byte, []))


def program_lines(kernels):
    lines = ['#include "generated_races.h"']
    for kernel in kernels:
        lines += kernel.lines()
    lines.append("int main(int, char **argv) {")
    lines += [f'  launch("{each.name}", {each.name}, dim3{each.shape}, '
              f"{ARRAY_SIZE * each.is_dynamic}, argv[1]);" for each in kernels]
    return lines + ["}"]


def faults_of(kernels, lines, output):
    """Compares one run with the model."""
    steps = {number: int(line.split()[-1]) for number, line in enumerate(lines, 1)
             if " step " in line}
    reports = output.split("ERROR: AddressSanitizer: ")[1:]
    for kernel in kernels:
        own = [each for each in reports if f"In kernel '{kernel.name}'" in each]
        if f"ran {kernel.name}\n" not in output:
            yield f"{kernel.name}: the program ended here"
            return
        if kernel.races and not own:
            yield f"{kernel.name}: missed the race at offset {min(kernel.races)}"
        for report in own:
            if not report.startswith("data-race") or not kernel.is_true(report, steps):
                yield f"{kernel.name}: unexpected {report}"
    yield from (line for line in output.splitlines() if "WARNING" in line)
