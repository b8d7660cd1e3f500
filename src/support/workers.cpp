#include "support/workers.h"

#include <chrono>
#include <system_error>
#include <utility>

namespace legible {

Workers::Workers(std::size_t threads) {
  threads_.reserve(threads);
  for (std::size_t worker = 1; worker < threads; ++worker) {
    try {
      threads_.emplace_back([this, worker] { serve(worker); });
    } catch (const std::system_error&) {
      break;  // Results do not depend on the count, so fewer threads will do.
    }
  }
}

Workers::~Workers() {
  {
    const std::lock_guard<std::mutex> lock(mutex_);
    closing_ = true;
  }
  job_posted_.notify_all();
  for (std::thread& thread : threads_) thread.join();
}

bool Workers::for_each(std::size_t count, Cancellation& cancellation, const Task& task) {
  std::unique_lock<std::mutex> lock(mutex_);
  task_ = &task;
  cancellation_ = &cancellation;
  count_ = count;
  next_.store(0);
  ++job_number_;
  lock.unlock();
  if (count > 1) job_posted_.notify_all();
  drain(0);

  lock.lock();
  while (!job_done_.wait_for(lock, std::chrono::milliseconds(20), [this] { return busy_ == 0; })) {
    lock.unlock();
    try {
      cancellation.requested();  // Only this thread can see an interrupt.
    } catch (...) {
      record_failure();
    }
    lock.lock();
  }
  task_ = nullptr;  // A worker that wakes late must not join a finished job.
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  return cancellation.reason() == StopReason::kNone;
}

void Workers::serve(std::size_t worker) {
  std::size_t last_job = 0;
  std::unique_lock<std::mutex> lock(mutex_);
  while (true) {
    job_posted_.wait(lock,
                     [&] { return closing_ || (task_ != nullptr && job_number_ != last_job); });
    if (closing_) return;
    last_job = job_number_;
    ++busy_;
    lock.unlock();
    drain(worker);
    lock.lock();
    if (--busy_ == 0) job_done_.notify_one();
  }
}

void Workers::drain(std::size_t worker) {
  try {
    for (std::size_t index = next_++; index < count_; index = next_++) {
      if (cancellation_->requested()) return;
      (*task_)(index, worker);
    }
  } catch (...) {
    record_failure();
  }
}

void Workers::record_failure() {
  const std::lock_guard<std::mutex> lock(mutex_);
  if (!failure_) failure_ = std::current_exception();
  next_.store(count_);
}

}  // namespace legible
