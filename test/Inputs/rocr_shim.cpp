// The library behind rocr_shim.h. It wraps each function that the sanitizer calls.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "rocr_shim.h"

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <mutex>

extern "C" __attribute__((weak)) void __sanitizer_purge_allocator();

namespace {

constexpr uint32_t Error = 0x1000;
constexpr uint32_t NotInitialized = 0x100B;

// Every wrapped function takes at most this many integers, so one signature
// forwards them all.
using Word = uintptr_t;
#define PARAMETERS                                                             \
  Word a, Word b, Word c, Word d, Word e, Word f, Word g, Word h, Word i, Word j
#define ARGUMENTS a, b, c, d, e, f, g, h, i, j

struct Function {
  const char *name;
  std::atomic<void *> real{};
  std::atomic<long> calls{}, failFrom{}, failTo{};
  std::atomic<uint32_t> failure{};

  uint32_t forward(PARAMETERS) {
    if (!real)
      real = dlsym(RTLD_NEXT, name);
    return real ? reinterpret_cast<uint32_t (*)(PARAMETERS)>(real.load())(
                      ARGUMENTS)
                : Error;
  }
  uint32_t forward() { return forward(0, 0, 0, 0, 0, 0, 0, 0, 0, 0); }
};

enum class Id {
#define HSA_FUNCTION(name, parameters) name,
#include "sanitizer_common/sanitizer_hsa_functions.inc"
#undef HSA_FUNCTION
};

Function functions[] = {
#define HSA_FUNCTION(name, parameters) {#name},
#include "sanitizer_common/sanitizer_hsa_functions.inc"
#undef HSA_FUNCTION
};

Function &functionOf(Id id) { return functions[static_cast<int>(id)]; }

Function &functionNamed(const char *name) {
  for (Function &function : functions)
    if (std::strcmp(function.name, name) == 0)
      return function;
  std::abort();
}

struct Handler {
  uint32_t (*call)(const void *event, void *data);
  void *data;
};

// Like ROCr's start-up lock, it is not recursive and is held over the event.
std::mutex bootstrap;
int references;
Handler handlers[64];
std::atomic<unsigned> handlersInUse;
std::atomic<bool> hasEvent, closed, garbles;
std::atomic<long> lateCalls, failedCalls, liveAllocations;
std::atomic<void (*)(const char *)> callHook;

uint32_t call(Id id, PARAMETERS) {
  Function &function = functionOf(id);
  const long number = function.calls++;
  if (const auto hook = callHook.load())
    hook(function.name);
  if (number >= function.failFrom && number < function.failTo) {
    ++failedCalls;
    return function.failure;
  }
  if (id == Id::hsa_init)
    return shim::init();
  if (id == Id::hsa_shut_down)
    return shim::shutDown();
  if (closed) {
    ++lateCalls;
    return NotInitialized;
  }
  const uint32_t status = function.forward(ARGUMENTS);
  if (status != 0)
    return status;
  if (id == Id::hsa_amd_register_system_event_handler)
    handlers[handlersInUse++] = {reinterpret_cast<decltype(Handler::call)>(a),
                                 reinterpret_cast<void *>(b)};
  if (id == Id::hsa_amd_memory_pool_allocate || id == Id::hsa_memory_allocate)
    ++liveAllocations;
  if ((id == Id::hsa_amd_memory_pool_free || id == Id::hsa_memory_free) && a)
    --liveAllocations;
  if (id == Id::hsa_amd_pointer_info && garbles) {
    auto *info = reinterpret_cast<uint32_t *>(b);
    std::memset(info + 1, 0xA5, *info - sizeof *info);
  }
  return status;
}

bool runtimeHasEvent() {
  constexpr Word ExtensionMinor = 0x208;
  constexpr uint16_t FirstWithEvent = 15;
  uint16_t minor = 0;
  functionOf(Id::hsa_system_get_info)
      .forward(ExtensionMinor, reinterpret_cast<Word>(&minor), 0, 0, 0, 0, 0, 0,
               0, 0);
  return minor >= FirstWithEvent;
}

} // namespace

#define HSA_FUNCTION(name, parameters)                                         \
  extern "C" uint32_t name(PARAMETERS) { return call(Id::name, ARGUMENTS); }
#include "sanitizer_common/sanitizer_hsa_functions.inc"
#undef HSA_FUNCTION

namespace shim {

void raiseShutdownEvent(bool on) { hasEvent = on; }

bool isHandled(uint32_t eventType) {
  const uint64_t event[4] = {eventType};
  bool handled = false;
  for (unsigned i = 0; i < handlersInUse; ++i)
    handled |= handlers[i].call(event, handlers[i].data) == 0;
  return handled;
}

unsigned handlerCount() { return handlersInUse; }

long callCount(const char *function) {
  if (function)
    return functionNamed(function).calls;
  long total = 0;
  for (const Function &each : functions)
    total += each.calls;
  return total;
}

long lateCallCount() { return lateCalls; }
long liveAllocationCount() { return liveAllocations; }
long failedCallCount() { return failedCalls; }

void fail(const char *function, long skipped, long count, uint32_t status) {
  Function &failing = functionNamed(function);
  failing.failure = status;
  failing.failFrom = failing.calls + skipped;
  failing.failTo = failing.failFrom + count;
}

void garblePointerInfo() { garbles = true; }
void setHook(void (*hook)(const char *)) { callHook = hook; }

uint32_t init() {
  const std::lock_guard lock(bootstrap);
  const uint32_t status = functionOf(Id::hsa_init).forward();
  if (status == 0 && references++ == 0) {
    liveAllocations = 0;
    closed = false;
  }
  return status;
}

uint32_t shutDown() {
  const std::lock_guard lock(bootstrap);
  const bool isLast = references == 1;
  references -= references > 0;
  if (isLast) {
    closed = true;
    if (hasEvent && !runtimeHasEvent()) {
      isHandled(ShutdownEvent);
      // A ROCr that is built with ASan does this too.
      if (__sanitizer_purge_allocator)
        __sanitizer_purge_allocator();
    }
    handlersInUse = 0;
  }
  return functionOf(Id::hsa_shut_down).forward();
}

} // namespace shim
