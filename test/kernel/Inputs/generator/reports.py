"""Reads the reports of a generated program."""
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Report:
    kernel: str
    line: int
    kind: str
    access: str
    side: str
    identity: str
    size: int


def first(pattern, text, default=""):
    """The one group of the first match that is not empty."""
    match = re.search(pattern, text, re.DOTALL)
    return next(filter(None, match.groups())) if match else default


def parse(text, source):
    """What is missing from a report stays empty, so that it equals no expected one."""
    stack, _, rest = text.partition("In kernel")
    place = first(r"( is located [^\n]*)", rest)
    return Report(
        kernel=first(r"^ '(\w+)", rest),
        line=int(first(re.escape(source) + r":(\d+)", stack, "0")),
        kind=first(r"^([\w-]+)", text),
        access=first(r"\n(READ|WRITE) of size", stack),
        side=first(r"bytes (before|after|inside)", place),
        identity=(first(r"variable '[^']*?(\w+)'", place)
                  or "block of " + first(r"allocated by.*? in run_(\w+)", rest)),
        size=int(first(r"(\d+)-byte region|of size (\d+)|asked for (\d+)", place, "0")))


def reports_in(output, source):
    return {parse(text, source) for text in output.split("ERROR: AddressSanitizer: ")[1:]}
