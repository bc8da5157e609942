"""What canaries cost: jobs for the GPU, and the time of allocations and frees."""
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
import re
from dataclasses import replace

from programs import Builder, Program
from tables import KIB, MIB, best_in_turns, duration, row, table

ROUNDS_OF_LOOPS = 1000


def added_jobs(program: Program, loop: str, count: int) -> int:
    """The quarantine is small, so that it is full for most of the loop."""
    def jobs(canaries: str) -> int:
        options = f"device_quarantine_size_mb=4:device_canaries={canaries}"
        counts = replace(program, options=options).run(loop, str(count), sim="stats=1")[1]
        return sum(map(int, re.findall(r"dispatches=(\d+)", counts)))
    return jobs("auto") - jobs("0")


def count_jobs(builder: Builder) -> None:
    program = builder.compile("../test/canary/jobs.hip", "ours", "-fno-gpu-sanitize")
    table("Work", "Jobs that canaries add", "Target")
    for work, loop, target in [("A free, an allocation and a launch", "launching", "2"),
                               ("A launch, an allocation and a free", "overlapping", "2"),
                               ("The same in a pool, with a wait", "pooled", "2"),
                               ("The same in a pool, with no wait", "pipelined", "2"),
                               ("A free and an allocation", "idle", "under 0.1")]:
        row(work, f"{added_jobs(program, loop, ROUNDS_OF_LOOPS) / ROUNDS_OF_LOOPS:.2f}", target)
    row("10,000 allocations, a launch and the exit, in all",
        added_jobs(program, "live-at-exit", 10000), "a few")


def time_calls(builder: Builder, rounds: int) -> None:
    stock, ours = builder.both("canary_calls.hip", "-fno-gpu-sanitize")
    off = replace(ours, options="device_canaries=0")
    table("A free and an allocation", "Sizes up to", "Stock", "Ours without canaries",
          "With canaries", "Ratio")
    for work, loop in [("VRAM", "device"), ("Pinned memory", "pinned"),
                       ("VRAM, and a launch", "launching")]:
        for largest, size in [("64 KiB", 64 * KIB), ("64 MiB", 64 * MIB)]:
            name = f"replace/{loop}/{size}"
            times = best_in_turns(rounds, lambda: stock.seconds(name), lambda: off.seconds(name),
                                  lambda: ours.seconds(name))
            row(work, largest, *map(duration, times), f"**{times[2] / times[1]:.2f}**")


def canaries(builder: Builder, rounds: int) -> None:
    count_jobs(builder)
    time_calls(builder, rounds)
