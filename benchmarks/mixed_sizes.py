"""Measures HIP's allocations and frees of random sizes."""
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
from dataclasses import replace
from functools import partial

from programs import Builder
from tables import KIB, MIB, best_in_turns, duration, row, table

CALLS = {"`hipMalloc`": "device", "`hipHostMalloc`": "pinned", "`hipMallocAsync`": "pooled",
         "`hipMalloc` and a launch": "launching",
         "`hipMallocAsync` and a launch": "pooled-launching"}
SIZES = {"64 KiB": 64 * KIB, "64 MiB": 64 * MIB}


def sizes(builder: Builder, rounds: int) -> None:
    stock, unchecked = builder.both("mixed_sizes.hip", "-fno-gpu-sanitize")
    programs = (stock, replace(unchecked, options="device_canaries=0"), unchecked,
                builder.compile("mixed_sizes.hip", "ours-bounds"))
    table("A free, and then", "Sizes up to", "Stock", "Without canaries", "With canaries",
          "With bounds checks")
    for call, memory in CALLS.items():
        for title, size in SIZES.items():
            before, *after = best_in_turns(
                rounds, *(partial(program.seconds, f"{memory}/{size}") for program in programs))
            row(call, title, duration(before), *(f"**{time / before:.2f}**" for time in after))
