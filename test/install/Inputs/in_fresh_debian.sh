#!/usr/bin/env bash
# Usage: in_fresh_debian.sh SUITE CHECKOUT WORK_FOLDER COMMAND
# Runs the command in a copy of the checkout, on a new, minimal Debian system
# that has this machine's mirror and apt settings. The system is then deleted.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
# shellcheck source=scripts/stacks.sh
source "$2/scripts/stacks.sh"

tar -C "$2" --exclude='./build*' --exclude=.git -cf "$3/checkout.tar" .
apt-config dump | grep -E '^Acquire::(Check-|https?::)' >"$3/apt.conf" || true
mmdebstrap --variant=apt --aptopt="$3/apt.conf" \
  --customize-hook="mkdir \"\$1/checkout\"" --customize-hook="tar-in '$3/checkout.tar' /checkout" \
  --customize-hook="env -i HOME=/root PATH=/usr/sbin:/usr/bin chroot \"\$1\" /checkout/$4" \
  "$1" /dev/null "$(debian_mirror)"
