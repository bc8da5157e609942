"""Usage: compare.py SAMPLE FILE  Fails unless FILE says all that SAMPLE does, in the same form.

New keys are allowed. Values that change with each run or release need only keep their type.
The message of a SARIF result may go on after a colon.
"""
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
import json
import re
import sys

CHANGING = re.compile(r"\.(pid|properties\.text|reports\.\d+\.text|(tool|driver)\.version"
                      r"|SRCROOT\.uri|warnings\.\d+\.message|"
                      r"\w+Notifications\.\d+\.message\.text)$")
MESSAGE = re.compile(r"\.results\.\d+\.message\.text$")
STACK = re.compile(r"\.(frames|allocated_by|freed_by)$")


def steady(value):
    if not isinstance(value, str):
        return value
    return re.sub(r"^/.*/app\.hip$", "/app.hip", re.sub("0x[0-9a-f]+", "0x", value))


def differences(old, new, path):
    if type(old) is not type(new):
        yield f"{path}: {old!r} became {new!r}"
    elif isinstance(old, dict):
        for key in old:
            if key in new:
                yield from differences(old[key], new[key], f"{path}.{key}")
            else:
                yield f"{path}.{key} is gone"
    elif isinstance(old, list):
        if STACK.search(path):
            # The frames of the sanitizer and of the libraries differ between builds.
            old, new = ([each for each in stack if "app.hip" in str(each)] for stack in (old, new))
        if len(old) != len(new):
            yield f"{path}: {len(old)} items became {len(new)}"
        for index, (before, after) in enumerate(zip(old, new)):
            yield from differences(before, after, f"{path}.{index}")
    elif MESSAGE.search(path) and steady(new).startswith(steady(old) + ": "):
        return
    elif not CHANGING.search(path) and steady(old) != steady(new):
        yield f"{path}: {old!r} became {new!r}"


def load(name):
    with open(name, encoding="utf-8") as file:
        return json.load(file)


sys.exit("\n".join(differences(load(sys.argv[1]), load(sys.argv[2]), "")) or None)
