// Runs a function on several threads at once.
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#pragma once

#include <atomic>
#include <thread>
#include <vector>

// `body` gets the thread's number. None starts before all exist.
template <typename Body> void onThreads(int count, Body body) {
  std::atomic<int> ready{0};
  std::vector<std::thread> threads;
  threads.reserve(count);
  for (int number = 0; number < count; ++number)
    threads.emplace_back([&, number] {
      for (++ready; ready < count;)
        std::this_thread::yield();
      body(number);
    });
  for (std::thread &thread : threads)
    thread.join();
}
