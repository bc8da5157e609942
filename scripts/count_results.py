"""Prints "N passed, N failed" for the JSON file that lit's --output wrote."""
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
import json
import sys

PASSED = {"PASS", "FLAKYPASS"}
NEITHER = {"XFAIL", "UNSUPPORTED", "SKIPPED", "EXCLUDED"}


def main(path: str) -> None:
    with open(path, encoding="utf-8") as results:
        codes = [test["code"] for test in json.load(results)["tests"]]
    passed = sum(code in PASSED for code in codes)
    failed = sum(code not in PASSED | NEITHER for code in codes)
    print(f"{passed} passed, {failed} failed")


if __name__ == "__main__":
    main(sys.argv[1])
