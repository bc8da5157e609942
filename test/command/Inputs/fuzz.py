"""Usage: fuzz.py COMMAND REPORTS ROUNDS  Feeds damaged input to the parsers of `run`.

REPORTS holds real reports. A failure leaves its input in the working directory.
"""
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
import json
import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

RULER = b"=" * 65 + b"\n"
RULES = "# known\r\nkernel: 'f(int*)' # why\nleak:\u00a0g\u00f6\n\nodr_violation:*\n"
PIECES = [b"\0", b"\xff", b"\xc3", b"\n", b"\r", b" ", b"(", b")", b":", b"'", b"#", b"0x",
          b"9" * 30, b"\xef\xbb\xbf", b"\x00\xd8"]
command, reports, rounds = sys.argv[1], Path(sys.argv[2]).read_bytes(), int(sys.argv[3])
chance = random.Random(1)


def damaged(data):
    for _ in range(chance.randint(1, 1 + len(data) // 100)):
        at = chance.randint(0, len(data))
        piece = chance.choice([b"", chance.choice(PIECES), chance.choice(data.split(b"\n"))])
        data = data[:at] + piece + data[at + chance.choice([0, 1, 4, 40]):]
    return data[:chance.choice([None, None, chance.randint(0, len(data))])]


def run(*arguments):
    return subprocess.run([command, "run", "--sim", *arguments], capture_output=True, timeout=100)


def check_reports():
    """Damaged reports leave a valid file, and an intact report beside them is whole."""
    seeds = [RULER + report for report in reports.split(RULER)[1:]]
    folder = Path("damaged")
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir()
    (folder / "1.intact").write_bytes(seeds[0])
    for pid in range(2, 200):
        (folder / f"{pid}.app").write_bytes(damaged(b"".join(chance.sample(seeds, 2))))
    for name in "fuzz.json", "fuzz.sarif":
        result = run("--report", name, "--", "sh", "-c", "cp damaged/* $AMDGPU_ASAN_REPORT_FOLDER")
        assert (result.returncode, result.stderr) == (0, b""), result
    found = json.loads(Path("fuzz.json").read_text("utf-8"))["reports"]
    results = json.loads(Path("fuzz.sarif").read_text("utf-8"))["runs"][0]["results"]
    assert len(found) == len(results) > 100
    assert [each["complete"] for each in found if each["program"] == "intact"] == [True]


def check_suppressions(contents):
    """A file is either refused by name, or becomes one that the sanitizers can read."""
    Path("fuzz.supp").write_bytes(contents)
    result = run("--suppressions", "fuzz.supp", "--", "sh", "-c",
                 "cat /dev/null ${ASAN_OPTIONS##*=} ${LSAN_OPTIONS##*=}")
    if result.returncode:
        assert result.returncode == 2 and b"fuzz.supp" in result.stderr, result
    else:
        assert re.fullmatch(rb"((kernel|leak|odr_violation):[^\0\r\n]+\n)*", result.stdout), result
    return result.returncode


# Random damage seldom falls inside a pattern.
statuses = {check_suppressions(b"leak:a" + piece + b"b\n") for piece in PIECES}
for _ in range(rounds):
    check_reports()
    for encoding in ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"] * 8:
        statuses.add(check_suppressions(damaged(RULES.encode(encoding))))
assert statuses == {0, 2}
