"""Usage: count_jobs.py MOST COMMAND...

Runs a command that prints the simulator's counts, with canaries and without.
Fails unless canaries add at least one job for the GPU, and at most MOST.
"""
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
import os
import re
import subprocess
import sys


def jobs(command: list[str], canaries: str) -> int:
    options = f"{os.environ.get('ASAN_OPTIONS', '')}:device_canaries={canaries}"
    result = subprocess.run(command, text=True, capture_output=True,
                            env=os.environ | {"ASAN_OPTIONS": options})
    counts = re.findall(r"dispatches=(\d+)", result.stderr)
    if result.returncode or len(counts) != 1:
        sys.exit(result.stderr)
    return int(counts[0])


if __name__ == "__main__":
    added = jobs(sys.argv[2:], "auto") - jobs(sys.argv[2:], "0")
    print(f"canaries add {added} jobs")
    sys.exit(not 0 < added <= int(sys.argv[1]))
