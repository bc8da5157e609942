"""Measures what checks cost the kernels of kernels.hip, in instructions and registers."""
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
import re
from dataclasses import dataclass, replace

from programs import Builder

KERNELS = {
    "saxpy": "`y += a * x`",
    "stencil": "Five-point stencil",
    "matrix": "Matrix product",
    "tiled": "The same in `__shared__` tiles",
    "sparse": "Sparse matrix times vector",
    "reduction": "Reduction",
    "scan": "Scan",
    "sort": "Bitonic sort",
    "histogram": "Histogram",
    "bodies": "N bodies",
    "lists": "Walking linked lists",
    "sines": "20 sines for each load",
}


@dataclass(frozen=True)
class Cost:
    instructions: int
    vector_registers: int
    scratch_bytes: int
    shared_bytes: int


def measure_kernels(builder: Builder, variant: str, *flags: str) -> dict[str, Cost]:
    program = replace(builder.compile("kernels.hip", variant, *flags), options="device_canaries=0")
    assembly = builder.compile("kernels.hip", f"{variant}.s", *flags, "--offload-device-only",
                               "-S").path.read_text()

    def instructions(kernel: str) -> int:
        return int(re.findall(r"instructions=(\d+)", program.run(kernel, sim="stats=1")[1])[0])

    def resource(kernel: str, key: str) -> int:
        return int(re.findall(rf"(?s)\.name: +{kernel}\n.*?\.{key}: +(\d+)", assembly)[0])

    def shared_bytes(kernel: str) -> int:
        return int(re.findall(rf"(?s)\.amdhsa_kernel {kernel}\n.*?group_segment_fixed_size (\d+)",
                              assembly)[0])

    others = instructions("none")
    return {kernel: Cost(instructions(kernel) - others, resource(kernel, "vgpr_count"),
                         resource(kernel, "private_segment_fixed_size"), shared_bytes(kernel))
            for kernel in KERNELS}


def pool_kib(builder: Builder, mode: str) -> int:
    """The VRAM that the mode takes for the state of shared memory."""
    program = replace(builder.compile("kernels.hip", f"ours-{mode}", f"--checks={mode}"),
                      options="verbosity=1")
    return int(re.findall(rf"'{mode}' take (\d+) KiB", program.run("tiled")[1])[0])


def state_share(builder: Builder) -> float:
    """The pinned memory that --checks=uninit takes for blocks, against their size."""
    program = replace(builder.compile("kernels.hip", "ours-uninit", "--checks=uninit"),
                      options="verbosity=2")
    sizes = re.findall(r"(\d+) bytes of state for a block of (\d+)", program.run("none")[1])
    return sum(int(state) for state, _ in sizes) / sum(int(block) for _, block in sizes)
