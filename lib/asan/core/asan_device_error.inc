//===-- asan_device_error.inc -----------------------------------*- C++ -*-===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// Part of asan_errors.h: the one kind of error that all device reports share.
// Each report brings its own printer, and gets ASan's locking, callbacks and
// exit through this type.
//
//===----------------------------------------------------------------------===//

struct ErrorDevice : ErrorBase {
  uptr addr;
  void (*print)(const void *printer);
  const void *printer;

  ErrorDevice() = default;
  // `printer_` is called with the thread registry locked, and is not copied.
  template <class Printer>
  ErrorDevice(u32 tid, const char *bug_type, uptr addr_,
              const Printer &printer_)
      : ErrorBase(tid, 10, bug_type),
        addr(addr_),
        print([](const void *p) { (*static_cast<const Printer *>(p))(); }),
        printer(&printer_) {}
  void Print() const { print(printer); }
};

// Returns only if `fatal` is false and halt_on_error=0.
void ReportDeviceError(const ErrorDevice &error, bool fatal);
