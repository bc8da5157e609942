"""Fails if a library exports a function that the sanitizer ought to know, and does not.

Usage: check_exports.py LIBRARY RUNTIME RULES

RULES is any text file, usually the test itself. These lines of it count:

    MATCH: REGEX               The functions in whose name it is found need a decision.
    EXCUSE: NAME... -- REASON  These are left alone on purpose.

An excuse may name a function that this version of the library lacks.
"""
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
import re
import subprocess
import sys
from pathlib import Path

INTERCEPTOR = "__interceptor_"


def exports(library: str) -> set[str]:
    names = subprocess.check_output(
        ["llvm-nm", "--dynamic", "--defined-only", "--just-symbol-name", library], text=True)
    return {name.partition("@")[0] for name in names.split()}


def directives(keyword: str, rules: str) -> list[str]:
    return re.findall(rf"^{keyword}: *(.*\S)", rules, re.MULTILINE)


def excused_names(rules: str) -> set[str]:
    excused: set[str] = set()
    for excuse in directives("EXCUSE", rules):
        names, _, reason = excuse.partition(" -- ")
        if not reason:
            sys.exit(f"this excuse gives no reason: {excuse}")
        excused.update(names.split())
    return excused


def main(library: str, runtime: str, rules_file: str) -> None:
    rules = Path(rules_file).read_text()
    patterns = directives("MATCH", rules)

    def matches(name: str) -> bool:
        return any(re.search(pattern, name) for pattern in patterns)

    wanted = set(filter(matches, exports(library)))
    if not wanted:
        sys.exit(f"no export of {library} matches")
    excused = excused_names(rules)
    intercepted = {name.removeprefix(INTERCEPTOR) for name in exports(runtime)
                   if name.startswith(INTERCEPTOR)}
    faults = {
        "is neither intercepted nor excused": wanted - intercepted - excused,
        "is intercepted, and needs no excuse": excused & intercepted,
        "matches no pattern, and needs no excuse": {name for name in excused if not matches(name)},
    }
    lines = [f"{name} {fault}" for fault, names in faults.items() for name in sorted(names)]
    if lines:
        sys.exit("\n".join(lines))


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
