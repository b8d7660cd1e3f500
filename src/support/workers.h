#ifndef LEGIBLE_SUPPORT_WORKERS_H
#define LEGIBLE_SUPPORT_WORKERS_H

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "support/cancellation.h"

namespace legible {

// A pool that lives for one call from R. The calling thread is worker 0; the destructor joins
// the others, so none survives into a fork.
class Workers {
 public:
  using Task = std::function<void(std::size_t index, std::size_t worker)>;

  explicit Workers(std::size_t threads);
  ~Workers();
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  Workers(Workers&&) = delete;
  Workers& operator=(Workers&&) = delete;

  std::size_t size() const { return threads_.size() + 1; }

  // Runs the task for each index below `count`, in no fixed order, and rethrows the first
  // exception. Returns false if it was cancelled, in which case some indices were skipped.
  bool for_each(std::size_t count, Cancellation& cancellation, const Task& task);

 private:
  void serve(std::size_t worker);
  void drain(std::size_t worker);
  void record_failure();

  std::vector<std::thread> threads_;
  std::mutex mutex_;
  std::condition_variable job_posted_;
  std::condition_variable job_done_;
  const Task* task_ = nullptr;
  Cancellation* cancellation_ = nullptr;
  std::size_t count_ = 0;
  std::size_t job_number_ = 0;
  std::size_t busy_ = 0;
  bool closing_ = false;
  std::atomic<std::size_t> next_{0};
  std::exception_ptr failure_;
};

}  // namespace legible

#endif
