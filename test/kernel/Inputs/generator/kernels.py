"""A kernel as a choice of parts, and a model of what it does."""
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
from dataclasses import dataclass

from loops import COUNTERS, LOOPS, Loop
from objects import ELEMENTS, STORAGES, Element, Storage, Table, initial
from operations import OPERATIONS, Operation
from routes import CARRIERS, ORIGINS, PLACES, Carrier, Origin, Place


@dataclass
class Kernel:
    name: str
    is_optimized: bool
    storage: Storage
    element: Element
    origin: Origin
    carrier: Carrier
    place: Place
    loop: Loop
    counter: str
    operation: Operation
    n: int
    knows_n: bool  # At compile time.
    groups: int
    group_size: int
    size: int = 0  # Of the object, in bytes.
    shift: int = 0  # Added to each index.
    # What only a bug sets.
    bug: str = ""
    jumps: bool = False
    is_freed: bool = False

    @property
    def count(self):
        return self.size // self.element.size

    @property
    def work_items(self):
        return self.groups * self.group_size

    @property
    def hides_object(self):
        """Whether the access is through a pointer that the compiler cannot trace."""
        return (not self.is_optimized or self.carrier.hides_object or self.place.hides_object
                or self.needs_flat_origin)

    @property
    def needs_flat_origin(self):
        """Whether the way to the origin and back must be hidden from the compiler.

        A flat pointer below local memory is outside its aperture. Clang may wrap it in 32
        bits, or make it an instruction's base, and the kernel faults even without checks.
        """
        stays_local = not self.carrier.code and not self.place.hides_object
        return self.storage.is_local and self.origin.index(self.count) < 0 and not stays_local

    def touches(self):
        """Gives the work-item, the site in the loop and the index, for each element."""
        for t in range(self.work_items):
            for site, indices in enumerate(self.loop.visits(self.n, t, self.work_items)):
                for index in indices:
                    for step in range(self.operation.length):
                        yield t, site, index + self.shift + step

    def result(self):
        """What the work-items' sums add up to, if there is no bug."""
        parts = 1 if self.operation.reads_one_part else self.element.parts
        if not self.operation.writes:
            return parts * sum(initial(index) for _, _, index in self.touches()) % 2**32
        copies = self.work_items if self.storage.is_per_thread else 1
        numbers = [[initial(index) for index in range(self.count)] for _ in range(copies)]
        for t, _, index in self.touches():
            numbers[t % copies][index] = self.operation.effect(numbers[t % copies][index])
        digests = sum((index + 1) * number for copy in numbers for index, number in enumerate(copy))
        return parts * digests * (self.work_items // copies) % 2**32

    def summary(self):
        parts = (self.storage, self.element, self.origin, self.carrier, self.place, self.loop,
                 self.operation)
        return "; ".join([self.bug or "correct"] + [part.name for part in parts])


def correct_kernel(random, name, is_optimized):
    """Its accesses reach both ends of its object."""
    storage, element = random.choice(STORAGES), random.choice(ELEMENTS)
    operation = random.choice([
        each for each in OPERATIONS
        if each.suits(storage, element) and (storage.is_writable or not each.writes)])
    kernel = Kernel(
        name, is_optimized, storage, element, random.choice(ORIGINS), random.choice(CARRIERS),
        random.choice(PLACES), random.choice(LOOPS), random.choice(COUNTERS), operation,
        n=random.randint(3, 9), knows_n=random.random() < 0.3,
        # A kernel that writes then reads all its object, behind a barrier.
        groups=1 if operation.writes else random.choice([1, 2]),
        group_size=random.choice([1, 5, 33] if storage.is_per_thread else [1, 7, 64, 70]))
    # Clang 22 can crash on this pair, even without checks.
    is_constant = isinstance(storage, Table) or storage.name == "__constant__"
    if is_constant and kernel.carrier.name == "select of variables":
        kernel.carrier = CARRIERS[0]
    indices = [index for _, _, index in kernel.touches()]
    kernel.shift = -min(indices)
    kernel.size = (max(indices) - min(indices) + 1) * element.size
    return kernel
