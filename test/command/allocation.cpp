// A program that was not rebuilt allocates, and fails to, as it does without us.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// It runs on each stack, since their versions of glibc differ.
// REQUIRES: rocm
// DEFINE: %{build} = -std=c++17 -fsized-deallocation -fno-builtin -w %s
// RUN: %cxx %{build} -o %t
// RUN: %run_bare %t > %t.bare
// RUN: %run %t > %t.checked
// RUN: diff %t.bare %t.checked
// RUN: FileCheck %s < %t.checked
// CHECK: aligned_alloc(64, 100): block
// CHECK: new(18446744073709551615): bad_alloc

// The forms that a program has not replaced lead to those that it has.
// RUN: %cxx %{build} -DREPLACE -o %t.replaced
// RUN: %run_bare %t.replaced > %t.bare
// RUN: %run %t.replaced > %t.checked
// RUN: diff %t.bare %t.checked

// The block is still checked, at its exact size.
// RUN: not %run %t overflow 2>&1 | FileCheck %s --check-prefix=OVERFLOW
// OVERFLOW: 0 bytes after 100-byte region

// A rebuilt program keeps ASan's rule.
// RUN: %cxx_asan %{build} -o %t.static
// RUN: not %run %t.static overflow 2>&1 | FileCheck %s --check-prefix=STOCK
// RUN: %cxx_asan_shared %{build} -o %t.shared
// RUN: not %run %t.shared overflow 2>&1 | FileCheck %s --check-prefix=STOCK
// STOCK: SUMMARY: AddressSanitizer: invalid-aligned-alloc-alignment

#include <malloc.h>

#include <cerrno>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <new>

namespace {

constexpr size_t Page = 4096;
constexpr size_t Top = SIZE_MAX / 2 + 1;
constexpr size_t Sizes[] = {0, 1, 100, Page + 1, Top - 1, Top, SIZE_MAX};
constexpr size_t Alignments[] = {
    0, 1, 2, 3, 8, 24, 64, 100, Page, 1 << 24, Top / 2, Top, Top + 1, SIZE_MAX};

/// Says what a call of the C library returned, and frees it.
void describe(void *block, size_t size, size_t alignment) {
  if (block)
    printf("block, aligned %d, usable %d, errno %d\n",
           reinterpret_cast<uintptr_t>(block) % alignment == 0,
           malloc_usable_size(block) >= size, errno);
  else
    printf("null, errno %d\n", errno);
  if (block)
    memset(block, 1, malloc_usable_size(block));
  errno = EDOM;
  free(block);
  if (errno != EDOM)
    puts("free has changed errno");
}

#define TRY(function, size, alignment, ...)                                    \
  do {                                                                         \
    printCall(#function, {__VA_ARGS__});                                       \
    describe(function(__VA_ARGS__), size, alignment);                          \
  } while (false)

void printCall(const char *name, std::initializer_list<size_t> arguments) {
  printf("%s", name);
  for (const size_t &argument : arguments)
    printf("%s%zu", &argument == arguments.begin() ? "(" : ", ", argument);
  printf("): ");
  errno = 0;
}

/// POSIX leaves errno open here, so the result takes its place.
void *posixMemalign(size_t alignment, size_t size) {
  void *block = nullptr;
  errno = posix_memalign(&block, alignment, size);
  return block;
}

void *reallocNull(size_t size) { return realloc(nullptr, size); }

void *reallocBlock(size_t count, size_t size) {
  void *old = malloc(10);
  void *block =
      count == 1 ? realloc(old, size) : reallocarray(old, count, size);
  if (!block && errno)
    free(old); // NOLINT(*.Malloc)
  return block;
}

size_t roundedUp(size_t alignment) {
  size_t power = 1;
  while (power < alignment && power < Top)
    power *= 2;
  return power;
}

void tryC() {
  constexpr size_t Usual = alignof(max_align_t);
  for (const size_t size : Sizes) {
    TRY(malloc, size, Usual, size);
    TRY(reallocNull, size, Usual, size);
    TRY(valloc, size, Page, size);
    TRY(pvalloc, (size + Page - 1) / Page * Page, Page, size);
    for (const size_t count : {0, 1, 2}) {
      TRY(calloc, count * size, Usual, count, size);
      TRY(reallocBlock, count * size, Usual, count, size);
    }
    for (const size_t alignment : Alignments) {
      TRY(aligned_alloc, size, roundedUp(alignment), alignment, size);
      TRY(memalign, size, roundedUp(alignment), alignment, size);
      TRY(posixMemalign, size, roundedUp(alignment), alignment, size);
    }
  }
  printf("usable size of null: %zu\n", malloc_usable_size(nullptr));
  printf("mallopt: %d\n", mallopt(M_TRIM_THRESHOLD, Page));
}

template <typename New, typename Delete>
void tryForm(const char *name, size_t size, New allocate, Delete release) {
  printCall(name, {size});
  try {
    void *block = allocate();
    puts(block ? "block" : "null");
    release(block);
  } catch (const std::bad_alloc &) {
    puts("bad_alloc");
  }
}

#define TRY_FORMS(New, Delete, ...)                                            \
  tryForm(                                                                     \
      #New, size, [&] { return operator New(size, ##__VA_ARGS__); },           \
      [&](void *block) { operator Delete(block, ##__VA_ARGS__); });            \
  tryForm(                                                                     \
      "sized " #New, size, [&] { return operator New(size, ##__VA_ARGS__); },  \
      [&](void *block) { operator Delete(block, size, ##__VA_ARGS__); });      \
  tryForm(                                                                     \
      "nothrow " #New, size,                                                   \
      [&] { return operator New(size, ##__VA_ARGS__, std::nothrow); },         \
      [&](void *block) {                                                       \
        operator Delete(block, ##__VA_ARGS__, std::nothrow);                   \
      })

void tryCxx() {
  for (const size_t size : {size_t{0}, size_t{100}, Top, SIZE_MAX}) {
    TRY_FORMS(new, delete);
    TRY_FORMS(new[], delete[]);
  }
  // Some versions of libstdc++ overflow when they round up the largest size.
  for (const size_t size : {size_t{0}, size_t{100}, Top})
    for (const size_t alignment : {size_t{64}, Top / 2}) {
      TRY_FORMS(new, delete, std::align_val_t{alignment});
      TRY_FORMS(new[], delete[], std::align_val_t{alignment});
    }
}

/// Asks for another attempt, and the next time gives up.
void handleFailure() {
  static bool retried = false;
  printf("handler, ");
  retried = !retried;
  if (!retried)
    throw std::bad_alloc();
}

} // namespace

#ifdef REPLACE
// No other operator can free these blocks, since they have a header.
constexpr size_t HeaderSize = alignof(max_align_t);

void *operator new(size_t size) {
  printf("replaced new, ");
  if (size >= Top)
    throw std::bad_alloc();
  return static_cast<char *>(malloc(HeaderSize + size)) + HeaderSize;
}

void operator delete(void *block) noexcept {
  puts("replaced delete");
  if (block)
    free(static_cast<char *>(block) - HeaderSize);
}
#endif

int main(int argc, char **) {
  if (argc > 1) {
    memset(aligned_alloc(64, 100), 0, 101); // NOLINT
    return 0;                               // NOLINT(*.Malloc)
  }
  tryC();
  tryCxx();
  std::set_new_handler(handleFailure);
  tryCxx();
}
