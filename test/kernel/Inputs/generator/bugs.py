"""Plants a bug in a correct kernel, and tells the reports that must follow."""
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
from dataclasses import dataclass

from objects import BLOCKS, Table
from routes import START


@dataclass(frozen=True)
class Finding:
    site: int  # In the kernel's loop.
    kind: str
    side: str  # Of the object: before, after or inside. Empty for any.


def is_confined(kernel):
    """Whether the checks know the object, and need no redzone."""
    # Without the optimizer, each value of a pointer variable is an origin.
    is_from_start = kernel.origin is START and (kernel.is_optimized or not kernel.loop.has_pointer)
    if kernel.storage in BLOCKS:
        return is_from_start
    if not kernel.hides_object:
        return True
    # Frames list the variables without a redzone, unless only an integer leads to them.
    return is_from_start and not kernel.storage.has_redzone and not kernel.carrier.is_integer


def may_stray(kernel):
    """Whether a stray access is sure to be found, and does no harm."""
    is_harmless = not kernel.operation.writes or kernel.operation.is_harmless
    return is_harmless and is_confined(kernel)


def overflow(kernel):
    if kernel.count == 1 or not (kernel.storage.has_redzone or may_stray(kernel)):
        return False
    kernel.size -= kernel.element.size
    return True


def overflow_by_a_byte(kernel):
    if not kernel.storage.has_byte_size or not overflow(kernel):
        return False
    kernel.size += kernel.element.size - 1
    return True


def underflow(kernel):
    # Only blocks have a redzone in front.
    if kernel.storage not in BLOCKS and not may_stray(kernel):
        return False
    if kernel.storage.starts_mapping:
        return False
    # A callee cannot tell its start from the end of the other variable.
    if kernel.hides_object and kernel.carrier.name == "select of variables":
        return False
    kernel.shift -= 1
    return True


def far_jump(kernel):
    kernel.jumps = (may_stray(kernel) and kernel.loop.sites == 1
                    and kernel.storage.far_index(kernel) is not None)
    return kernel.jumps


def use_after_free(kernel):
    kernel.is_freed = bool(kernel.storage.release) and kernel.loop.sites == 1
    return kernel.is_freed


# Each changes the kernel and returns true, or returns false if it does not suit it.
BUGS = [overflow, overflow, overflow_by_a_byte, underflow, far_jump, use_after_free]


def plant(random, kernel):
    """Leaves the kernel correct if no bug suits it."""
    # A table of one element gives the same at any index, so the optimizer does not read it.
    if isinstance(kernel.storage, Table) and kernel.count <= 2:
        return
    for bug in random.sample(BUGS, len(BUGS)):
        if bug(kernel):
            kernel.bug = bug.__name__
            return


def findings(kernel):
    found = set()
    for _, site, index in kernel.touches():
        if kernel.is_freed:
            found.add(Finding(site, "heap-use-after-free", "inside"))
        elif kernel.jumps:
            found.add(Finding(site, kernel.storage.overflow, ""))
        elif not 0 <= index < kernel.count:
            found.add(Finding(site, kernel.storage.overflow, "before" if index < 0 else "after"))
    assert bool(found) == bool(kernel.bug), kernel
    return found
