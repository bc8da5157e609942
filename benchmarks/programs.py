"""Builds the benchmark programs, and runs them on the simulated GPU."""
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Sequence

SOURCES = Path(__file__).resolve().parent
TIMEOUT_SECONDS = 600
NANOSECONDS = 1e-9
# Otherwise HIP's lazy start fills the first timing, and each later one is of one cold iteration.
WARM_UP = ["--benchmark_min_warmup_time=0.1"]
MIN_ITERATIONS = 4


def execute(command: Sequence[str | Path], **environment: str) -> tuple[str, str]:
    result = subprocess.run(command, text=True, capture_output=True,
                            timeout=TIMEOUT_SECONDS, env=os.environ | environment)
    if result.returncode:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{result.stderr}")
    return result.stdout, result.stderr


@dataclass(frozen=True)
class Program:
    command: Path
    path: Path
    options: str = ""

    def run(self, *arguments: str, sim: str = "vram_mb=32768",
            under: Sequence[str | Path] = ()) -> tuple[str, str]:
        # Google Benchmark is not instrumented, and clang's own ASan reports ROCm's leaks.
        options = f"detect_container_overflow=0:leak_check_at_exit=0:{self.options}"
        return execute([*under, self.command, "run", f"--sim={sim}", "--bare", "--",
                        self.path, *arguments], ASAN_OPTIONS=options)

    def figures(self, *arguments: str) -> Any:
        return json.loads(self.run(*arguments)[0])

    def seconds(self, name: str) -> float:
        """The best of several short timings, since disturbances only add time."""
        results = self.figures(f"--benchmark_filter=^{name}(/real_time|$)", *WARM_UP,
                               "--benchmark_format=json", "--benchmark_min_time=0.1",
                               "--benchmark_repetitions=8")["benchmarks"]
        timings = [result for result in results if result["run_type"] == "iteration"]
        if timings[0]["iterations"] < MIN_ITERATIONS:
            sys.exit(f"{name} ran only {timings[0]['iterations']} time(s) in a repetition")
        return NANOSECONDS * min(float(timing["real_time"]) for timing in timings)


@dataclass(frozen=True)
class Builder:
    build: Path
    rocm: Path

    def compile(self, source: str, variant: str, *flags: str) -> Program:
        """`variant` starts with "ours", or with "stock" for clang's own ASan."""
        command = self.build / "bin/amdgpu-asan"
        output = self.build / "benchmarks" / f"{Path(source).stem}-{variant}"
        output.parent.mkdir(exist_ok=True)
        arguments = list(flags)
        if variant.startswith("stock"):
            resources = execute(["clang++-19", "-print-resource-dir"])[0].strip()
            arguments.append(f"-resource-dir={resources}")
        if source.endswith(".hip"):
            arguments += ["--rocm-path=/usr", "--offload-arch=gfx90a:xnack+", "-lamdhip64"]
        libraries = self.rocm / "lib"
        execute([command, "c++", "-O2", "-g", SOURCES / source, "-o", output, *arguments,
                 f"-I{SOURCES.parent}/test/Inputs", "-isystem", self.build / "test/conda-include",
                 f"-L{libraries}", f"-Wl,-rpath,{libraries}", "-l:libstdc++.so.6",
                 "-lhsa-runtime64", "-lbenchmark"])
        return Program(command, output)

    def both(self, source: str, *flags: str) -> tuple[Program, Program]:
        return self.compile(source, "stock", *flags), self.compile(source, "ours", *flags)
