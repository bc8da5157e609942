"""Checks the launch and the arguments of the first report of launch.hip."""
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
import json
import sys

with open(sys.argv[1]) as file:
    reports = json.load(file)["reports"]
assert len(reports) == 10, len(reports)
first = reports[0]
assert first["launch"] == {"number": 1, "grid": [3, 1, 1], "block": [2, 32, 1],
                           "dynamic_shared_bytes": 48}, first["launch"]
arguments = {argument["name"]: argument for argument in first["arguments"]}
assert arguments["data"]["block"]["begin"] == first["block"]["begin"]
assert (arguments["count"]["type"], arguments["count"]["value"]) == ("int", "100")
assert arguments["inner"]["block"]["freed"] and arguments["inner"]["block"]["offset"] == 8
assert arguments["global"]["block"]["variable"] == "table"
pointer, = arguments["view"]["pointers"]
assert (pointer["offset"], pointer["block"]["offset"]) == (8, 400)
assert reports[6]["kernel"] == reports[6]["frames"][-1]["function"]
assert reports[9]["launch"] is None and reports[9]["arguments"] == []
