"""Usage: garble_sections.py IN OUT SECTION...: fills sections with noise."""
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
import json
import random
import subprocess
import sys
from pathlib import Path

source, result, *names = sys.argv[1:]
contents = bytearray(Path(source).read_bytes())
listing = subprocess.check_output(
    ["llvm-readobj", "--sections", "--elf-output-style=JSON", source])
sections = {entry["Section"]["Name"]["Name"]: entry["Section"]
            for entry in json.loads(listing)[0]["Sections"]}
for name in names:
    offset, size = sections[name]["Offset"], sections[name]["Size"]
    contents[offset:offset + size] = random.Random(1).randbytes(size)
Path(result).write_bytes(contents)
