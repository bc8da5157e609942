// Random pipelines of asynchronous copies get a stream-race for each planted
// race, and for nothing else.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

// RUN: %once %t.o %hip_asan -O1 -nogpuinc -c %S/Inputs/kernels.hip
// RUN: %cxx_asan -fsanitize-recover=address %s %t.o -o %t %link_hip
// RUN: rm -f %t.reports.*
// RUN: %env_asan_opts=detect_stream_races=1:halt_on_error=0:suppress_equal_pcs=0:symbolize=0:log_path=%t.reports \
// RUN:   %run(gpus=2) %t 1 %pipelines 2>&1 | FileCheck %s
// CHECK: {{^[1-9][0-9]+}} races were found, and {{[1-9][0-9]+}} uses were in order.

#include "../hip/Inputs/hip_test.h"
#include "Inputs/kernels.h"
#include "Inputs/supervisor.h"
#include "Inputs/worker.h"

#include <bitset>

constexpr size_t Steps = 60, SlotCount = 6, SlotSize = 72, Values = 16;

// The model gives each queued operation a bit, and the set of those before it.
using Operations = std::bitset<4 * Steps>;

struct Lane : Stream {
  bool isNull() const { return !handle; }

  Operations queued;
};

struct Event {
  hipEvent_t handle = nullptr;
  Operations before;
};

// A piece of pinned memory. Neighbours touch.
struct Slot {
  char *begin = nullptr;
  Operations readers, writers;
  char value = 0; // Once its writers are done.
};

static std::vector<Lane> lanes;
static Event events[GpuCount][3];
static Slot slots[SlotCount];
// SlotSize bytes of each value, and then room for uploads.
static char *onGpu[GpuCount];
static char *scratch;
static long races, usesInOrder;

static void setUp() {
  for (int gpu = 0; gpu < GpuCount; ++gpu) {
    EXPECT_OK(hipSetDevice(gpu));
    EXPECT_OK(hipSetDeviceFlags(hipDeviceScheduleBlockingSync));
    std::vector<char> bytes((Values + 1) * SlotSize);
    for (size_t i = 0; i < bytes.size(); ++i)
      bytes[i] = i / SlotSize;
    onGpu[gpu] = deviceBytes(bytes.size());
    EXPECT_OK(hipMemcpy(onGpu[gpu], bytes.data(), bytes.size(),
                        hipMemcpyHostToDevice));
    lanes.push_back({{nullptr, gpu, false}, {}});
    lanes.push_back({{newStream(), gpu, true}, {}});
    lanes.push_back({{nullptr, gpu, false}, {}});
    EXPECT_OK(hipStreamCreate(&lanes.back().handle));
    // Not all calls of HIP 5.2 take this handle.
    if (isHip6())
      lanes.push_back({{hipStreamPerThread, gpu, false}, {}});
    for (Event &event : events[gpu])
      EXPECT_OK(hipEventCreate(&event.handle));
  }
  constexpr size_t Half = SlotCount / 2;
  alignas(8) static char registered[Half * SlotSize];
  EXPECT_OK(
      hipHostRegister(registered, sizeof registered, hipHostRegisterPortable));
  char *pinned = pinnedBytes(Half * SlotSize);
  for (size_t i = 0; i < SlotCount; ++i)
    slots[i].begin = (i < Half ? pinned : registered) + i % Half * SlotSize;
  scratch = pinnedBytes(SlotSize);
}

class Pipeline {
public:
  explicit Pipeline(long seed) : random(seed), hasRaces(seed % 2) {}

  void run() {
    for (Slot &slot : slots)
      std::memset(slot.begin, slot.value, SlotSize);
    static constexpr void (Pipeline::*Choices[])() = {
        &Pipeline::copy,   &Pipeline::copy,   &Pipeline::copy,
        &Pipeline::kernel, &Pipeline::record, &Pipeline::waitInStream,
        &Pipeline::wait,   &Pipeline::wait,   &Pipeline::use,
        &Pipeline::use,    &Pipeline::use,    &Pipeline::hostFunction};
    for (size_t i = 0; i < Steps; ++i)
      (this->*random.among(Choices))();
    drain();
    for (hipGraphExec_t exec : graphs)
      EXPECT_OK(hipGraphExecDestroy(exec));
    for (Lane &lane : lanes)
      lane.queued = {};
    for (Slot &slot : slots)
      slot.readers = slot.writers = {};
    for (auto &ofGpu : events)
      for (Event &event : ofGpu)
        event.before = {};
  }

private:
  static Lane &select(Lane &lane) {
    EXPECT_OK(hipSetDevice(lane.gpu));
    return lane;
  }

  Lane &anyLane() { return select(random.among(lanes)); }

  // Returns the bit of a new operation.
  Operations queue(Lane &lane) {
    for (const Lane &other : lanes)
      if (other.gpu == lane.gpu && !other.isNonBlocking &&
          !lane.isNonBlocking && (other.isNull() || lane.isNull()))
        lane.queued |= other.queued;
    const Operations bit = Operations().set(count++);
    lane.queued |= bit;
    return bit;
  }

  Event &recordIn(Lane &lane) {
    Event &event = random.among(events[lane.gpu]);
    EXPECT_OK(hipEventRecord(event.handle, select(lane).handle));
    queue(lane);
    event.before = lane.queued;
    return event;
  }

  void waitIn(Lane &lane, const Event &event) {
    EXPECT_OK(hipStreamWaitEvent(select(lane).handle, event.handle, 0));
    queue(lane);
    lane.queued |= event.before;
  }

  // Returns false if the model has no room to put `lane` behind them.
  bool order(Lane &lane, const Operations &earlier) {
    for (Lane &other : lanes) {
      if (count + Steps + 3 >= done.size())
        return false;
      if ((earlier & other.queued & ~lane.queued & ~done).any())
        waitIn(lane, recordIn(other));
    }
    return true;
  }

  void queueCopy(void *to, const void *from, hipMemcpyKind kind, Lane &lane) {
    const size_t way = random.below(6);
    if (way == 0) {
      EXPECT_OK(hipMemcpy2DAsync(to, SlotSize / 3, from, SlotSize / 3,
                                 SlotSize / 3, 3, kind, lane.handle));
    } else if (way == 1 && lane.isNonBlocking) {
      hipGraph_t graph = capture(lane.handle, [&] {
        EXPECT_OK(hipMemcpyAsync(to, from, SlotSize, kind, lane.handle));
      });
      graphs.push_back(instantiate(graph));
      EXPECT_OK(hipGraphDestroy(graph));
      EXPECT_OK(hipGraphLaunch(graphs.back(), lane.handle));
    } else if (way == 2 && lane.handle == hipStreamPerThread) {
      EXPECT_OK(callHip("hipMemcpyAsync_spt", to, from, SlotSize, kind,
                        hipStream_t()));
    } else {
      EXPECT_OK(hipMemcpyAsync(to, from, SlotSize, kind, lane.handle));
    }
  }

  void copy() {
    Lane &lane = anyLane();
    Slot &slot = random.among(slots);
    const bool isUpload = random.oneIn(2);
    if (!order(lane, isUpload ? slot.writers : slot.writers | slot.readers))
      return;
    char *gpu = onGpu[lane.gpu];
    if (isUpload) {
      queueCopy(gpu + Values * SlotSize, slot.begin, hipMemcpyHostToDevice,
                lane);
      slot.readers |= queue(lane);
    } else {
      slot.value = random.below(Values);
      queueCopy(slot.begin, gpu + slot.value * SlotSize, hipMemcpyDeviceToHost,
                lane);
      slot.writers |= queue(lane);
    }
  }

  void kernel() {
    Lane &lane = anyLane();
    EXPECT_OK(launchKernel(kernels.dawdle, 1, lane.handle, nullptr, 20));
    queue(lane);
  }

  void hostFunction() {
    Lane &lane = anyLane();
    Slot &slot = random.among(slots);
    if (!random.oneIn(3) || !order(lane, slot.writers | slot.readers))
      return;
    const auto increment = [](hipStream_t, hipError_t, void *bytes) {
      for (size_t i = 0; i < SlotSize; ++i)
        ++static_cast<char *>(bytes)[i];
    };
    EXPECT_OK(hipStreamAddCallback(lane.handle, increment, slot.begin, 0));
    ++slot.value;
    const Operations bit = queue(lane);
    slot.writers |= bit;
    hostFunctions |= bit;
  }

  void record() { recordIn(anyLane()); }

  void waitInStream() {
    Lane &lane = anyLane();
    waitIn(lane, random.among(random.among(events)));
  }

  template <typename Query> static void poll(Query query) {
    while (query() == hipErrorNotReady)
      usleep(200);
  }

  void waitForDevice(int gpu) {
    for (const Lane &lane : lanes)
      if (lane.gpu == gpu)
        done |= lane.queued;
  }

  void wait() {
    Lane &lane = anyLane();
    const Event &event = random.among(events[lane.gpu]);
    const size_t way = random.below(12);
    if (way < 5) {
      if (way < 2)
        EXPECT_OK(hipEventSynchronize(event.handle));
      else if (way == 2)
        std::thread(hipEventSynchronize, event.handle).join();
      else
        poll([&] { return hipEventQuery(event.handle); });
      done |= event.before;
    } else if (way == 5) {
      EXPECT_OK(hipDeviceSynchronize());
      waitForDevice(lane.gpu);
    } else {
      const char *gpu = onGpu[lane.gpu];
      if (way < 9)
        EXPECT_OK(hipStreamSynchronize(lane.handle));
      else if (way == 9)
        poll([&] { return hipStreamQuery(lane.handle); });
      else if (lane.isNull())
        EXPECT_OK(hipMemcpy(scratch, gpu, SlotSize, hipMemcpyDeviceToHost));
      else
        EXPECT_OK(hipMemcpyWithStream(scratch, gpu, SlotSize,
                                      hipMemcpyDeviceToHost, lane.handle));
      if (way > 9 || lane.isNull())
        queue(lane);
      done |= lane.queued;
    }
  }

  void drain() {
    for (int gpu = 0; gpu < GpuCount; ++gpu) {
      EXPECT_OK(hipSetDevice(gpu));
      EXPECT_OK(hipDeviceSynchronize());
      waitForDevice(gpu);
    }
  }

  void plant(Slot &slot, bool isWrite) {
    volatile char *byte = slot.begin + random.below(SlotSize);
    const bool isWritten = (slot.writers & ~done).any();
    const char *side = isWritten ? "is the destination" : "is the source";
    expectReport({"stream-race", side}, [&] {
      if (isWrite)
        *byte = -1;
      else
        (void)*byte;
      drain();
    });
    std::memset(slot.begin, slot.value, SlotSize);
    ++races;
  }

  void use() {
    Slot &slot = random.among(slots);
    const bool isWrite = random.oneIn(2);
    const Operations others =
        isWrite ? slot.writers | slot.readers : slot.writers;
    if ((others & ~done).any()) {
      // Whether a host function has run yet is a matter of timing. Four streams
      // that read the same bytes are all that the runtime follows.
      if (hasRaces && random.oneIn(2) && (hostFunctions & ~done).none() &&
          slot.readers.count() <= 4)
        plant(slot, isWrite);
      return;
    }
    // This also holds the model to what HIP really does.
    for (size_t i = 0; i < SlotSize; ++i)
      EXPECT_EQ(slot.begin[i], slot.value);
    if (isWrite)
      std::memset(slot.begin, slot.value = random.below(Values), SlotSize);
    ++usesInOrder;
  }

  Random random;
  const bool hasRaces;
  size_t count = 0;
  Operations done, hostFunctions;
  std::vector<hipGraphExec_t> graphs;
};

// Usage: FIRST-SEED COUNT
// Odd seeds have races.
int main(int, char **argv) {
  unreadArguments = argv + 1;
  const long first = nextNumber(), count = nextNumber();
  return !supervise([&] {
    __asan_set_error_report_callback(keepReport);
    setUp();
    for (long seed = first; seed < first + count; ++seed) {
      progress->seed = seed;
      Pipeline(seed).run();
      ++progress->calls;
    }
    std::printf("%ld races were found, and %ld uses were in order.\n", races,
                usesInOrder);
  });
}
