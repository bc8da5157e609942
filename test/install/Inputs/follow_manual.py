"""Usage: follow_manual.py HOME SIMULATOR PAGE...

Runs the commands of each page in one shell, in the current folder. Those of an
`sh` block must succeed. In a `console` block each follows "$ ", and the lines
after it must be in its output, where "..." stands for anything. It must fail
exactly if those lines show an error.
"""
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
import os
import re
import subprocess
import sys
from dataclasses import dataclass, field

FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
STATUS = "\n@@ status "

# A test must not change the machine, nor start the run that it is a part of.
PROLOGUE = """
exec 2>&1
sudo() { [[ $1 == apt ]] && apt-get --simulate "${@:2}"; }
function scripts/test() { command scripts/test --help; }
"""


@dataclass
class Step:
    command: str
    output: list[str] = field(default_factory=list)


def steps_of(page: str) -> list[Step]:
    with open(page) as file:
        text = file.read()
    if re.search(r"\n\n {4}\S", FENCE.sub("", text)):
        sys.exit(f"{page}: put indented code in a fence, to have it tested")
    steps: list[Step] = []
    for language, block in FENCE.findall(text):
        for line in block.replace("\\\n", "").splitlines():
            if language == "sh":
                steps.append(Step(line))
            elif language == "console" and line.startswith("$ "):
                steps.append(Step(line[2:]))
            elif language == "console":
                steps[-1].output.append(line.strip())
            elif not language:
                sys.exit(f"{page}: a fence names no language")
    if not steps:
        sys.exit(f"{page} has no commands")
    return steps


def pattern_for(line: str) -> str:
    varying = re.compile(r"\.\.\.|0x[0-9a-f]+|(?<===)\d+(?===)")
    return ".*".join(map(re.escape, varying.split(line)))


def problem_with(step: Step, output: str, status: str) -> str:
    if (status != "0") != any("ERROR: " in line for line in step.output):
        return f"exit status {status}"
    lines = iter(output.splitlines())
    for expected in filter(None, step.output):
        if not any(re.search(pattern_for(expected), line) for line in lines):
            return f"no line like '{expected}'"
    return ""


def follow(page: str, home: str, simulator: str) -> None:
    steps = steps_of(page)
    script = PROLOGUE + "".join(
        f"{step.command}\nprintf '{STATUS}%d\\n' $?\n" for step in steps)
    # With the simulator under it, the machine has a GPU for all commands.
    environment = {**os.environ, "HOME": home, "LD_PRELOAD": simulator}
    printed = subprocess.run(
        ["bash", "-c", script], env=environment, stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE, text=True, errors="replace").stdout
    for step in steps:
        output, _, printed = printed.partition(STATUS)
        status, _, printed = printed.partition("\n")
        if problem := problem_with(step, output, status):
            sys.exit(f"{page}: $ {step.command}\n{output}\n{problem}")
        print(f"{page}: $ {step.command}")


if __name__ == "__main__":
    for name in sys.argv[3:]:
        follow(name, sys.argv[1], sys.argv[2])
