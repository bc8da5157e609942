#!/bin/sh
# Usage: demo-job.sh PREFIX
# What scripts/demo does, with nothing but the tree that is installed there.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
set -eu
PATH=$1/bin:/usr/bin:/bin
source=$1/share/doc/amdgpu-asan/examples/squares.hip

amdgpu-asan c++ -g --offload-arch=gfx90a:xnack+ "$source" -lamdhip64 -o correct
amdgpu-asan run --sim -- ./correct 2>&1
amdgpu-asan-hipcc -g --offload-arch=gfx90a -DOFF_BY_ONE "$source" -o faulty
amdgpu-asan run --sim -- ./faulty 2>&1 || echo "status $?"
