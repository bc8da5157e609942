"""Usage: changed_files.py CHECKOUT

Prints the files that the linters must see after a change: those that changed,
and those that include them. Prints nothing if all files must be checked.
"""
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
import os
import re
import subprocess
import sys
from pathlib import Path

# A change to one of these can give findings in any file.
SETTINGS = re.compile(
    r"(^|/)(\.clang-(format|tidy)|\.flake8|compile_flags\.txt|CMakeLists\.txt)$"
    r"|\.(cmake|patch|h\.in)$|^scripts/(lint|changed_files\.py|packages\.txt)$")
INCLUDE = re.compile(r'^\s*#\s*include\s*["<]([^">]+)', re.MULTILINE)


def git(*arguments: str) -> list[str]:
    """The lines of the answer; none if git has none."""
    result = subprocess.run(["git", "-c", "core.quotePath=false", *arguments],
                            capture_output=True, text=True)
    return [] if result.returncode else result.stdout.splitlines()


def changed_files() -> set[str]:
    base = os.environ.get("AMDGPU_ASAN_LINT_BASE") or "@{upstream}"
    fork_point = git("merge-base", base, "HEAD")
    if not fork_point:
        return set()
    return {*git("diff", "--name-only", "--no-renames", fork_point[0]),
            *git("ls-files", "--others", "--exclude-standard")}


def with_includers(files: set[str]) -> set[str]:
    """Goes by the last part of each name, so it may give a few too many."""
    includers: dict[str, set[str]] = {}
    for file in filter(os.path.isfile, git("ls-files")):
        for header in INCLUDE.findall(Path(file).read_text(errors="replace")):
            includers.setdefault(Path(header).name, set()).add(file)
    found, pending = set(files), list(files)
    while pending:
        more = includers.get(Path(pending.pop()).name, set()) - found
        found |= more
        pending += more
    return found


def main(checkout: str) -> None:
    os.chdir(checkout)
    changed = changed_files()
    if not any(map(SETTINGS.search, changed)):
        for file in sorted(filter(os.path.isfile, with_includers(changed))):
            print(file)


if __name__ == "__main__":
    main(sys.argv[1])
