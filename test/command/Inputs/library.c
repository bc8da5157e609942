// A library with a bug, which also shows how often its constructor runs.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include <stdlib.h>
#include <unistd.h>

__attribute__((constructor)) static void announce(void) {
  static const char Line[] = "library started\n";
  write(STDOUT_FILENO, Line, sizeof(Line) - 1);
}

void overflow(void) {
  char *volatile Block = malloc(1);
  Block[1] = 0;
  free(Block);
}
