"""Prints the tables of docs/performance.md. scripts/benchmark runs it."""
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
import argparse
import re
import shutil
from dataclasses import replace
from pathlib import Path
from statistics import geometric_mean

from canary_costs import canaries
from kernel_costs import KERNELS, Cost, measure_kernels, pool_kib, state_share
from mixed_sizes import sizes
from programs import Builder, Program, execute
from scaling import scaling
from tables import KIB, MIB, best_in_turns, duration, row, table


def simulator_share(program: Program, name: str) -> str:
    if not shutil.which("perf"):
        return "needs perf"
    samples = program.path.with_suffix(".perf")
    # The delay leaves out the set-up.
    program.run(f"--benchmark_filter=^{name}(/real_time|$)", "--benchmark_min_time=4",
                under=["perf", "record", "-q", "-e", "cpu-clock:u", "-D", "3000", "-o", samples,
                       "--"])
    report = execute(["perf", "report", "-i", samples, "--stdio", "--sort=dso"])[0]
    share = re.search(r"([\d.]+)%\s+libamdgpu-sim", report)
    return f"{float(share[1]) if share else 0:.0f}%"


def compare(rounds: int, work: str, name: str, stock: Program, ours: Program,
            target: float | None) -> None:
    before, after = best_in_turns(rounds, lambda: stock.seconds(name), lambda: ours.seconds(name))
    row(work, duration(before), duration(after), f"**{after / before:.2f}**", target or "",
        simulator_share(stock, name))


def calls(builder: Builder, rounds: int) -> None:
    stock, ours = builder.both("calls.cpp")
    table("Work", "Stock", "Ours", "Ratio", "Target", "Simulator's share of stock")
    for work, name in [("Free and allocate", "pair"), ("The same from 8 threads", "threads"),
                       ("`pointer_info`", "query")]:
        for count in (1000, 100000):
            compare(rounds, f"{work}, {count:,} live", f"{name}/{count}", stock, ours, 1.5)
    compare(rounds, "ROCr's part of `pointer_info`, 1,000 live", "bareQuery/1000", stock, ours,
            None)
    for work, size in [("64 B", 64), ("1 MiB", MIB)]:
        compare(rounds, f"Host `malloc` and `free` of {work}", f"hostPair/100000/{size}",
                stock, ours, 1.03)
    hip = builder.both("hip_calls.hip", "-fno-gpu-sanitize", "-fomit-frame-pointer")
    compare(rounds, "HIP: copy, launch, copy", "launchAndCopy", *hip, 1.2)
    compare(rounds, "HIP: a launch, 12 calls deep", "launch", *hip, 1.2)

    short, long = best_in_turns(rounds, lambda: ours.seconds(f"rangeCheck/{MIB}"),
                                lambda: ours.seconds(f"rangeCheck/{KIB * MIB}"))
    table("Range check of 1 MiB", "Of 1 GiB", "Ratio")
    row(duration(short), duration(long), f"**{long / short:.2f}**")


def memory(builder: Builder, rounds: int) -> None:
    stock, ours = builder.both("footprint.cpp")
    table("Live blocks", "Allocation", "Leak scan", "Host metadata", "Shadow")
    # Clang's own ASan would report ROCr's leaks in the scan.
    unscanned = replace(stock, options="detect_leaks=0")
    # A million blocks would otherwise lose their redzones.
    padded = replace(ours, options="device_redzone_max_percent=100")
    for count in (10000, 100000, 1000000):
        runs = [padded.figures("many-blocks", str(count)) for _ in range(rounds)]
        best = {key: min(run[key] for run in runs) for key in runs[0]}
        metadata = best["other"] - unscanned.figures("many-blocks", str(count))["other"]
        row(f"{count:,}", duration(best["allocate"]), duration(best["scan"]),
            f"{metadata:.0f} B", f"{best['shadow']:.0f} B")

    huge = ours.figures("huge-block")
    table("16 GiB block: added resident memory", "Of that, shadow")
    row(f"{huge['resident'] / KIB:.0f} KiB", f"{huge['shadow'] / KIB:.0f} KiB")

    table("Block", "VRAM under stock", "Added by us", "Target")
    for kib in (4, 64, 100, 200, 512, 1024, 1536, 2044, 2048, 4096, 16384, 65536):
        before, after = (program.figures("device-memory", str(kib * KIB))["per_block"]
                         for program in (stock, ours))
        figures = (kib * KIB, before, after - before, 0.03 * before + 8 * KIB)
        row(*(f"{size / KIB:,.0f} KiB" for size in figures))


def kernels(builder: Builder, _rounds: int) -> None:
    plain = measure_kernels(builder, "ours-unchecked", "-fno-gpu-sanitize")
    builds = [measure_kernels(builder, f"ours-{checks}", f"--checks={checks}")
              for checks in ("bounds", "shadow")]
    ratios = [{kernel: build[kernel].instructions / plain[kernel].instructions
               for kernel in KERNELS} for build in builds]
    table("Kernel", "Wave instructions", "With checks", "Ratio", "Vector registers",
          "Scratch bytes", "Ratio of `--checks=shadow`")
    for kernel, work in KERNELS.items():
        before, after = plain[kernel], builds[0][kernel]
        row(work, f"{before.instructions:,}", f"{after.instructions:,}",
            f"**{ratios[0][kernel]:.2f}**",
            f"{before.vector_registers} to {after.vector_registers}",
            f"{before.scratch_bytes} to {after.scratch_bytes}", f"{ratios[1][kernel]:.2f}")
    bounds, shadow = (geometric_mean(build.values()) for build in ratios)
    row("Geometric mean", "", "", f"**{bounds:.2f}**", "", "", f"{shadow:.2f}")


def compare_mode(mode: str, plain: dict[str, Cost], checked: dict[str, Cost],
                 shown: list[str]) -> None:
    ratios = {kernel: checked[kernel].instructions / plain[kernel].instructions
              for kernel in KERNELS}
    table("Kernel", "Wave instructions", f"With `--checks={mode}`", "Ratio", "Vector registers",
          "Scratch bytes", "Shared bytes")
    for kernel in shown:
        before, after = plain[kernel], checked[kernel]
        row(KERNELS[kernel], f"{before.instructions:,}", f"{after.instructions:,}",
            f"**{ratios[kernel]:.1f}**", f"{before.vector_registers} to {after.vector_registers}",
            f"{before.scratch_bytes} to {after.scratch_bytes}",
            f"{before.shared_bytes} to {after.shared_bytes}")
    groups = {"these": shown} if len(shown) < len(KERNELS) else {}
    for title, members in {**groups, f"all {len(KERNELS)}": list(KERNELS)}.items():
        mean = geometric_mean(ratios[kernel] for kernel in members)
        row(f"Geometric mean of {title}", "", "", f"**{mean:.1f}**", "", "", "")


def uninit(builder: Builder, _rounds: int) -> None:
    plain = measure_kernels(builder, "ours-unchecked", "-fno-gpu-sanitize")
    checked = measure_kernels(builder, "ours-uninit", "--checks=uninit")
    compare_mode("uninit", plain, checked, list(KERNELS))
    table("VRAM for the state of shared memory", "Pinned memory for the state of the blocks")
    row(f"{pool_kib(builder, 'uninit')} KiB", f"{state_share(builder):.0%} of their size")


def races(builder: Builder, _rounds: int) -> None:
    plain = measure_kernels(builder, "ours-unchecked", "-fno-gpu-sanitize")
    checked = measure_kernels(builder, "ours-race", "--checks=race")
    compare_mode("race", plain, checked, [each for each in KERNELS if plain[each].shared_bytes])
    table("VRAM for the state of shared memory")
    row(f"{pool_kib(builder, 'race') / KIB:.0f} MiB")


def main() -> None:
    parts = {part.__name__: part
             for part in (sizes, calls, scaling, memory, canaries, kernels, races, uninit)}
    parser = argparse.ArgumentParser(prog="scripts/benchmark", description=__doc__)
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--rocm", type=Path, required=True)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--only", choices=parts)
    arguments = parser.parse_args()
    for name in [arguments.only] if arguments.only else parts:
        parts[name](Builder(arguments.build, arguments.rocm), arguments.rounds)


if __name__ == "__main__":
    main()
