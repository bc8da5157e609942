"""Usage: query.py FILE PATH...  Prints the JSON values at paths like a.0.b."""
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
import json
import sys

with open(sys.argv[1], encoding="utf-8") as file:
    document = json.load(file)


def follow(value, keys):
    if not keys:
        return value
    if keys[0] == "*":
        return [follow(item, keys[1:]) for item in value]
    key = int(keys[0]) if isinstance(value, list) else keys[0]
    return follow(value[key], keys[1:])


for path in sys.argv[2:]:
    print(json.dumps(follow(document, path.split(".")), sort_keys=True))
