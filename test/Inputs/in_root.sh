#!/bin/sh
# Usage: in_root.sh ROOT COMMAND...
# Runs the command with the /usr of the system that is unpacked in ROOT. All
# other folders stay the machine's, so the checkout and the build are in reach.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
root=$1
shift
# The machine's own ROCm would be found before the root's.
[ ! -d /opt/rocm ] || set -- --tmpfs /opt "$@"
exec bwrap --die-with-parent --dev-bind / / --ro-bind "$root/usr" /usr \
  --ro-bind /dev/null /etc/ld.so.cache "$@"
