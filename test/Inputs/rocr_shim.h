// Controls of a thin library that lies between the sanitizer and the real ROCr.
// It adds the shutdown event to versions that lack it, records the calls that arrive,
// and makes chosen ones fail.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <cstdint>

namespace shim {

constexpr uint32_t ShutdownEvent = 3;

// Off at first. A version that has the event raises its own, and only that.
void raiseShutdownEvent(bool on);
// Whether some handler takes an event of this type for handled.
bool isHandled(uint32_t eventType);
unsigned handlerCount();

// With no name, of all functions.
long callCount(const char *function = nullptr);
// Those that arrived between the start of a shutdown and the next hsa_init.
long lateCallCount();
// Of this lifetime, or those that the last one ended with.
long liveAllocationCount();

// After `skipped` calls, the next `count` return `status` and do nothing.
void fail(const char *function, long skipped, long count, uint32_t status);
long failedCallCount();
// Makes hsa_amd_pointer_info succeed with nonsense.
void garblePointerInfo();
// Runs at the start of each call, as a profiler's hook does.
void setHook(void (*hook)(const char *function));

// These get past the sanitizer's interceptors.
uint32_t init();
uint32_t shutDown();

} // namespace shim
