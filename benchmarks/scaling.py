"""Measures how the cost of each family of calls grows with the program."""
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
from dataclasses import dataclass
from math import inf

from programs import Builder, Program, execute
from tables import duration, row, table

# A process already gives the best of many timings, and its set-up takes long.
MOST_ROUNDS = 2
GRAPH_NODES = 30000
INFO_BLOCKS = 50000
OPTIONS = "device_canaries=0:leak_check_at_exit=0"

Timings = dict[str, dict[int, float]]  # Seconds by the work and the population's size.


@dataclass(frozen=True)
class Population:
    title: str
    mode: tuple[str, ...]
    sizes: tuple[int, ...] = (1000, 100000)


def run(program: Program, population: Population, best: Timings, *run_flags: str) -> None:
    output = execute([program.command, "run", "--sim=vram_mb=32768", *run_flags, "--", program.path,
                      *population.mode, *map(str, population.sizes)], ASAN_OPTIONS=OPTIONS)[0]
    for line in output.splitlines():
        size, work, seconds = line.split("\t")
        times = best.setdefault(work, {})
        times[int(size)] = min(times.get(int(size), inf), float(seconds))


def print_growth(population: Population, stock: Timings, ours: Timings) -> None:
    few, many = population.sizes[0], population.sizes[-1]
    table(population.title, f"Stock, {few:,}", f"Stock, {many:,}", "Growth", f"Ours, {few:,}",
          f"Ours, {many:,}", "Growth")
    for work in ours:
        before, after = stock[work], ours[work]
        row(work, duration(before[few]), duration(before[many]),
            f"{before[many] / before[few]:.1f}",
            duration(after[few]), duration(after[many]), f"**{after[many] / after[few]:.1f}**")


def print_ratio(title: str, work: str, size: int, stock: Timings, ours: Timings) -> None:
    before, after = stock[work][size], ours[work][size]
    row(title, duration(before), duration(after), f"**{after / before:.1f}**")


def scaling(builder: Builder, rounds: int) -> None:
    stock = builder.compile("scaling.hip", "stock", "-fno-gpu-sanitize")
    ours = builder.compile("scaling.hip", "ours")
    module = builder.compile("scaling.hip", "ours.co", "-fno-gpu-sanitize", "--offload-device-only")
    nodes = Population("Nodes of a graph", ("nodes",), (1000, GRAPH_NODES, 100000))
    blocks = Population("Live blocks", ("blocks",), (1000, INFO_BLOCKS, 100000))
    pooled = Population("Live blocks of a pool", ("pool-blocks",), blocks.sizes)
    results: dict[Population, tuple[Timings, Timings]] = {}
    for population in (blocks, pooled, Population("Live pieces", ("pieces",)),
                       Population("Queued frees", ("queued-frees",)), nodes,
                       Population("Busy streams with a free", ("busy-streams",), (20, 1000)),
                       Population("Loaded modules", ("modules", str(module.path)), (10, 1000))):
        before, after = results[population] = {}, {}
        for _ in range(min(rounds, MOST_ROUNDS)):
            run(stock, population, before, "--bare")
            # Without --bare, launches are counted too.
            run(ours, population, after)
        print_growth(population, before, after)

    table(f"In a graph of {GRAPH_NODES:,} nodes", "Stock", "Ours", "Ratio")
    for work in results[nodes][0]:
        print_ratio(work, work, GRAPH_NODES, *results[nodes])
    table(f"`hipMemGetInfo` with {INFO_BLOCKS:,}", "Stock", "Ours", "Ratio")
    for population in (blocks, pooled):
        print_ratio(population.title, "`hipMemGetInfo`", INFO_BLOCKS, *results[population])
