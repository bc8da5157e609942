"""What a kernel does at each element that its loop visits."""
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
from dataclasses import dataclass
from typing import Callable


@dataclass(frozen=True)
class Operation:
    """`code` is one line, in which `AT` is the element's address.

    `effect` gives an element's new number from its old one. Without it, the operation adds
    the elements to `sum`.
    """

    name: str
    code: str
    effect: Callable | None = None
    length: int = 1  # In elements.
    suits: Callable = lambda storage, element: True
    reads_one_part: bool = False
    is_harmless: bool = False  # A write that changes nothing.

    @property
    def writes(self):
        return self.effect is not None


def has_atomics(storage, element):
    return element.has_atomics and storage.is_writable and not storage.is_per_thread


def copy_out(size):
    return (f"{{ T copy[3]; __builtin_memcpy(copy, AT, {size}); "
            "sum += valueOf(copy[0]) + valueOf(copy[1]) + valueOf(copy[2]); }")


def copy_in(function, size):
    return ("{ T copy[2] = {make<T>(77), make<T>(77)}; "
            f"__builtin_{function}(AT, copy, {size}); }}")


# HIP's atomics would not do: unless inlined, they are one site, which reports once.
OPERATIONS = 4 * [Operation("load", "sum += valueOf(*AT);")] + 2 * [
    Operation("store", "*AT = make<T>(zero + 99);", lambda old: 99),
    Operation("member", "sum += AT->last;", reads_one_part=True,
              suits=lambda storage, element: element.is_struct),
    Operation("atomic add", "__atomic_fetch_add(AT, 1, __ATOMIC_RELAXED);", lambda old: old + 1,
              suits=has_atomics),
] + [
    Operation("rewrite", "*AT = peek(AT + zero);", lambda old: old, is_harmless=True),
    Operation("atomic load", "sum += __atomic_load_n(AT, __ATOMIC_RELAXED);", suits=has_atomics),
    Operation("compare and swap", "__sync_val_compare_and_swap(AT, 1, 88);",
              lambda old: 88 if old == 1 else old, suits=has_atomics),
    Operation("fixed copy out", copy_out("3 * sizeof(T)"), length=3),
    Operation("variable copy out", copy_out("(zero + 3) * sizeof(T)"), length=3),
    Operation("fixed copy in", copy_in("memcpy", "2 * sizeof(T)"), lambda old: 77, length=2),
    Operation("variable copy in", copy_in("memcpy", "(zero + 2) * sizeof(T)"), lambda old: 77,
              length=2),
    Operation("fixed set", "__builtin_memset(AT, 0, 2 * sizeof(T));", lambda old: 0, length=2),
    Operation("variable set", "__builtin_memset(AT, 0, (zero + 3) * sizeof(T));",
              lambda old: 0, length=3),
]
