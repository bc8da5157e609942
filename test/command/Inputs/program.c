// The program that the tests of `run` start, built with and without ASan.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#define _GNU_SOURCE
#include <dlfcn.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>

static void *volatile Block;

static int printLibrary(struct dl_phdr_info *Info, size_t Size, void *Data) {
  const char *Name = basename(Info->dlpi_name);
  if (strstr(Name, "rt.asan") || strstr(Name, "amdgpu-sim") ||
      strstr(Name, "users-preload"))
    printf(" %s", Name);
  return 0;
}

static void describe(int Argc, char **Argv) {
  enum { MaxNameSize = 16 };
  char Name[MaxNameSize];
  prctl(PR_GET_NAME, Name);
  printf("name: %s\narguments:", Name);
  for (int I = 0; I < Argc; ++I)
    printf(" [%s]", Argv[I]);
  printf("\nlibraries:");
  dl_iterate_phdr(printLibrary, NULL);
  printf("\n");
}

int main(int Argc, char **Argv) {
  const char *Mode = Argv[1];
  if (strcmp(Mode, "describe") == 0) {
    describe(Argc, Argv);
  } else if (strcmp(Mode, "double-free") == 0) {
    Block = malloc(1);
    free(Block);
    free(Block);
  } else if (strcmp(Mode, "leak") == 0) {
    // Several, since a stale copy of the last pointer may linger.
    for (int I = 0; I < 10; ++I)
      Block = malloc(1);
  } else if (strcmp(Mode, "huge") == 0) {
    Block = malloc((size_t)-1 / 2);
    return Block != NULL;
  } else if (strcmp(Mode, "load") == 0) {
    void *Library = dlopen(Argv[2], RTLD_NOW);
    if (!Library) {
      puts(dlerror());
      return 2;
    }
    ((void (*)(void))dlsym(Library, "overflow"))();
  } else {
    return 2;
  }
  return 0;
}
