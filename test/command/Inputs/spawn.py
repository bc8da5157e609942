"""Runs each program given in each of the ways that Python has."""
# SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
import os
import shlex
import subprocess
import sys

for program in sys.argv[1:]:
    command = [program, "describe"]
    subprocess.run(command, check=True)
    assert os.system(shlex.join(command)) == 0
    assert os.waitpid(os.posix_spawn(program, command, os.environ), 0)[1] == 0
    child = os.fork()
    if child == 0:
        os.execve(os.open(program, os.O_RDONLY), command, os.environ)
    assert os.waitpid(child, 0)[1] == 0
