# A Makefile that knows nothing of the checks.
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
HIPCC ?= hipcc

app: app.o
	$(HIPCC) -Werror $^ -o $@

app.o: app.cpp
	$(HIPCC) -Werror -g --amdgpu-target=gfx90a -c $< -o $@
