"""Counts the jobs for the GPU that canaries and the table of bounds add."""
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
import re
from dataclasses import replace

from programs import Builder, Program
from tables import row, table

ROUNDS_OF_LOOPS = 1000


def jobs(program: Program, canaries: str, loop: str, count: int) -> int:
    """The quarantine is small, so that it is full for most of the loop."""
    options = f"device_quarantine_size_mb=4:device_canaries={canaries}"
    counts = replace(program, options=options).run(loop, str(count), sim="stats=1")[1]
    return sum(map(int, re.findall(r"dispatches=(\d+)", counts)))


def added_jobs(program: Program, loop: str, count: int) -> int:
    return jobs(program, "auto", loop, count) - jobs(program, "0", loop, count)


def canaries(builder: Builder, _rounds: int) -> None:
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

    checked = builder.compile("../test/canary/jobs.hip", "ours-bounds")
    added = (jobs(checked, "auto", "idle", ROUNDS_OF_LOOPS)
             - jobs(program, "0", "idle", ROUNDS_OF_LOOPS))
    table("Work", "Jobs that the table of bounds adds", "Target")
    row("A free and an allocation", f"{added / ROUNDS_OF_LOOPS:.2f}", 1)
