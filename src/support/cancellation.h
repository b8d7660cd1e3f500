#ifndef LEGIBLE_SUPPORT_CANCELLATION_H
#define LEGIBLE_SUPPORT_CANCELLATION_H

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <limits>
#include <thread>

namespace legible {

enum class StopReason : std::uint8_t { kNone, kTimeLimit, kInterrupt };

// Tells long loops when to give up, and carries their progress back to the caller.
class Cancellation {
 public:
  // Receives the share of the work done and answers whether the user has interrupted. It is
  // called a few times a second, and only on the thread that built this object. It may throw.
  using Host = std::function<bool(double)>;

  explicit Cancellation(Host host = nullptr,
                        double max_seconds = std::numeric_limits<double>::infinity());

  // Safe on any thread. It reads the clock, so call it at most every few microseconds.
  bool requested();

  void set_progress(double share) { progress_.store(share, std::memory_order_relaxed); }
  StopReason reason() const { return reason_.load(std::memory_order_relaxed); }
  double elapsed_seconds() const;

 private:
  Host host_;
  double max_seconds_;
  double next_host_call_ = 0.0;
  std::thread::id owner_ = std::this_thread::get_id();
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
  std::atomic<double> progress_{0.0};
  std::atomic<StopReason> reason_{StopReason::kNone};
};

}  // namespace legible

#endif
