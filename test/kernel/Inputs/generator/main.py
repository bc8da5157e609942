"""Generates programs, builds and runs them, and compares each kernel with its verdict."""
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
import argparse
import dataclasses
import os
import subprocess
import sys
from random import Random

import bugs
import races
import unwritten
from kernels import correct_kernel
from reports import Report, reports_in
from source import program_lines, site_mark

TIMEOUT_SECONDS = 900
# Masks of the waves that are held up, so that they meet in different orders.
SCHEDULES = ["0", "0x33", "0xc6"]


def kernel_of(seed, number, is_optimized):
    """It does not depend on the program's other kernels."""
    random = Random(f"{seed} {number}")
    kernel = correct_kernel(random, f"k{number}", is_optimized)
    if random.random() < 0.6:
        bugs.plant(random, kernel)
    return kernel


def expected_reports(kernel, lines):
    def line_of(site):
        return next(number for number, line in enumerate(lines, 1)
                    if line.endswith(site_mark(kernel, site)))

    return {Report(kernel.name, line_of(finding.site), finding.kind,
                   "WRITE" if kernel.operation.writes else "READ", finding.side,
                   kernel.storage.identity(kernel), kernel.size)
            for finding in bugs.findings(kernel)}


def faults_of(kernel, lines, reports, result):
    expected = expected_reports(kernel, lines)
    if kernel.jumps:
        reports = {dataclasses.replace(report, side="") for report in reports}
    yield from (f"missing {report}" for report in expected - reports)
    yield from (f"unexpected {report}" for report in reports - expected)
    if not kernel.bug and result != str(kernel.result()):
        yield f"the result is {result}, not {kernel.result()}"


def builds(lines, source, build):
    with open(source, "w") as file:
        file.write("\n".join(lines) + "\n")
    include = ["-I", os.path.dirname(os.path.abspath(__file__))]
    return not subprocess.run(build + include, timeout=TIMEOUT_SECONDS).returncode


def run_logged(run, source):
    ran = subprocess.run(run, env={**os.environ, "ASAN_OPTIONS": "halt_on_error=0"}, text=True,
                         capture_output=True, timeout=TIMEOUT_SECONDS)
    with open(source + ".log", "w") as file:
        file.write(ran.stderr)
    return ran


def try_races(kernels, source, build, run):
    lines = races.program_lines(kernels)
    if not builds(lines, source, build):
        return ["the build failed"]
    for schedule in SCHEDULES:
        faults = list(races.faults_of(kernels, lines, run_logged(run + [schedule], source).stderr))
        if faults:
            return [f"With the argument {schedule}:"] + faults
    return []


def try_unwritten(cases, source, build, run):
    lines = unwritten.program_lines(cases)
    if not builds(lines, source, build):
        return ["the build failed"]
    return list(unwritten.faults_of(cases, lines, run_logged(run, source).stderr))


def try_program(kernels, source, build, run):
    """Gives a line for each fault."""
    lines = program_lines(kernels)
    if not builds(lines, source, build):
        yield "the build failed"
        return
    ran = run_logged(run, source)
    results = dict(line.split() for line in ran.stdout.splitlines())
    reports = reports_in(ran.stderr, os.path.basename(source))
    for kernel in kernels:
        if kernel.name not in results:
            yield f"{kernel.name} ({kernel.summary()}): the program ended here"
            break
        own = {report for report in reports if report.kernel == kernel.name}
        reports -= own
        for fault in faults_of(kernel, lines, own, results[kernel.name]):
            yield f"{kernel.name} ({kernel.summary()}): {fault}"
    yield from (f"unexpected {report}" for report in reports)
    yield from (line for line in ran.stderr.splitlines() if "WARNING" in line)


def main():
    parser = argparse.ArgumentParser(
        description=__doc__, usage="%(prog)s [OPTION...] SOURCE -- BUILD... -- RUN...")
    parser.add_argument("source", help="the file to write, which BUILD compiles")
    parser.add_argument("--seed", type=int, default=0, help="that of the first program")
    parser.add_argument("--programs", type=int, default=1)
    parser.add_argument("--kernels", type=int, default=100, help="in each program")
    parser.add_argument("--only", type=int, metavar="N", help="leave out all kernels but kN")
    parser.add_argument("--races", type=int, metavar="WAVE_SIZE",
                        help="make kernels for --checks=race instead")
    parser.add_argument("--unwritten", action="store_true",
                        help="make kernels for --checks=uninit instead")
    own, rest = split_at_dashes(sys.argv[1:])
    build, run = split_at_dashes(rest)
    options = parser.parse_args(own)
    numbers = range(options.kernels) if options.only is None else [options.only]
    for seed in range(options.seed, options.seed + options.programs):
        if options.races:
            sharing = [races.Kernel(seed, number, options.races, "-O0" not in build)
                       for number in numbers]
            faults = try_races(sharing, options.source, build, run)
            planted = sum(bool(kernel.races) for kernel in sharing)
        elif options.unwritten:
            cases = [unwritten.Case(seed, number) for number in numbers]
            faults = try_unwritten(cases, options.source, build, run)
            planted = sum(len(case.bad_reads) for case in cases)
        else:
            kernels = [kernel_of(seed, number, "-O0" not in build) for number in numbers]
            faults = list(try_program(kernels, options.source, build, run))
            planted = sum(bool(kernel.bug) for kernel in kernels)
        if faults:
            sys.exit("\n".join([f"Seed {seed}, in {options.source} and its .log:"] + faults))
        print(f"Seed {seed}: {len(numbers)} kernels, {planted} bugs")


def split_at_dashes(words):
    at = words.index("--") if "--" in words else len(words)
    return words[:at], words[at + 1:]


if __name__ == "__main__":
    main()
