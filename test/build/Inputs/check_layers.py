"""Usage: check_layers.py LIB

Prints each include that goes against the order of the layers, and each cycle of
modules. A module is a header together with the source file of the same name.
"""
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
import graphlib
import re
import sys
from pathlib import Path

# Each may include itself and those before it.
LAYERS = ["asan_device", "asan_pass", "sanitizer_common", "lsan", "asan/core", "asan/report",
          "asan/kernel", "asan/check", "asan/hsa", "asan/hip", "asan"]
# All that the host and the pass may see of what runs on the GPU.
SHARED_LAYOUTS = {"asan_device/asan_mailbox.h", "asan_device/asan_bounds_layout.h",
                  "asan_device/asan_poison_map.h", "asan_device/asan_shared_shadow_layout.h",
                  "asan_device/asan_kernel_marks.h", "asan_device/asan_written_layout.h",
                  "asan_device/asan_canary_layout.h"}
# Only the file of named transitions changes the allocator's records.
MAY_CHANGE_BLOCKS = {"asan/core/asan_block_states.cpp"}


def problems_in(lib):
    modules = {}
    for path in sorted(lib.rglob("*")):
        if path.suffix not in (".h", ".cpp", ".inc"):
            continue
        file, text = path.relative_to(lib), path.read_text()
        layer = str(file.parent)
        if layer not in LAYERS:
            yield f"{file} is in no layer"
            continue
        if (layer.split("/")[0] == "asan" and str(file) not in MAY_CHANGE_BLOCKS
                and re.search(r"WithRegistry|state = DeviceBlock::", text)):
            yield f"{file} changes a block by itself"
        for name in re.findall(r'^\s*#\s*include "(.*)"', text, re.MULTILINE):
            found = [each for each in (lib / name, path.parent / name) if each.exists()]
            if not found:
                continue  # One of compiler-rt's own.
            header = found[0].resolve().relative_to(lib)
            other = str(header.parent)
            is_private = (other in ("asan_device", "asan_pass") and other != layer
                          and str(header) not in SHARED_LAYOUTS)
            if is_private or other not in LAYERS[:LAYERS.index(layer) + 1]:
                yield f"{file} must not include {header}"
            if header.with_suffix("") != file.with_suffix(""):
                modules.setdefault(file.with_suffix(""), set()).add(header.with_suffix(""))
    try:
        graphlib.TopologicalSorter(modules).prepare()
    except graphlib.CycleError as cycle:
        yield "cycle: " + " <- ".join(map(str, cycle.args[1]))


if __name__ == "__main__":
    problems = list(problems_in(Path(sys.argv[1]).resolve()))
    sys.exit("\n".join(problems) if problems else 0)
