"""Times programs in turns, and prints the results as tables in Markdown."""
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
from typing import Callable

KIB = 1024
MIB = KIB * KIB


def row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def table(*headings: str) -> None:
    print()
    row(*headings)
    print("|---" * len(headings) + "|")


def duration(seconds: float) -> str:
    return f"{seconds * 1e6:.3g} µs" if seconds < 1e-3 else f"{seconds * 1e3:.3g} ms"


def best_in_turns(rounds: int, *timers: Callable[[], float]) -> list[float]:
    """Taking turns spreads a slow phase of the machine over all sides."""
    timings = [[timer() for timer in timers] for _ in range(rounds)]
    return [min(side) for side in zip(*timings)]
