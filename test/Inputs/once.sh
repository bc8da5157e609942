#!/bin/sh
# Usage: once.sh OUTPUT COMMAND...
# Like `COMMAND... -o OUTPUT`, but the tests of a run share the result of equal
# commands. lit gives each run a TMPDIR of its own, and each system its own PATH.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
set -e
output=$1
shift
shared=${TMPDIR:?}/once-$(printf '%s\n' "$PATH" "$@" | sha256sum | cut -d' ' -f1)
(
  flock 9
  [ -e "$shared" ] || { "$@" -o "$shared.part" && mv "$shared.part" "$shared"; }
) 9>"$shared.lock"
cp "$shared" "$output"
