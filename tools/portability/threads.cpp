// Worker threads, and the ways in which their work can end early.
#include <atomic>
#include <chrono>
#include <cstddef>
#include <stdexcept>
#include <thread>

#include "check.h"
#include "support/cancellation.h"
#include "support/workers.h"

namespace legible::portability {

namespace {

constexpr std::size_t kThreads = 3;

void nap(std::size_t /*index*/, std::size_t /*worker*/) {
  std::this_thread::sleep_for(std::chrono::milliseconds(1));
}

bool throws(Workers& workers, Cancellation& cancellation, const Workers::Task& task) {
  try {
    workers.for_each(10000, cancellation, task);
  } catch (const std::runtime_error&) {
    return true;
  }
  return false;
}

}  // namespace

void check_threads() {
  Workers workers(kThreads);
  Cancellation patient(nullptr, 60);
  std::atomic<std::size_t> arrived{0};
  const auto meet = [&](std::size_t index, std::size_t worker) {
    for (++arrived; arrived < kThreads && !patient.requested();) nap(index, worker);
  };
  expect(workers.for_each(kThreads, patient, meet), "three tasks run at once");

  const auto fail_elsewhere = [](std::size_t index, std::size_t worker) {
    if (worker != 0) throw std::runtime_error("a task failed");
    nap(index, worker);
  };
  expect(throws(workers, patient, fail_elsewhere), "a worker's exception reaches the caller");

  Cancellation failing([](double /*share*/) -> bool { throw std::runtime_error("time limit"); });
  expect(throws(workers, failing, nap), "the host's exception reaches the caller");

  Cancellation interrupted([](double /*share*/) { return true; });
  expect(!workers.for_each(10000, interrupted, nap), "an interrupt stops the work");

  Cancellation hurried(nullptr, 0.05);
  expect(!workers.for_each(10000, hurried, nap) && hurried.reason() == StopReason::kTimeLimit,
         "a time limit stops the work");
}

}  // namespace legible::portability
