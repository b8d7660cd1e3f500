#include "support/cancellation.h"

#include <algorithm>
#include <utility>

namespace legible {

namespace {
constexpr double kSecondsBetweenHostCalls = 0.05;
}

Cancellation::Cancellation(Host host, double max_seconds)
    : host_(std::move(host)), max_seconds_(max_seconds) {}

double Cancellation::elapsed_seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
}

bool Cancellation::requested() {
  if (reason() != StopReason::kNone) return true;
  const double now = elapsed_seconds();
  if (now >= max_seconds_) {
    reason_.store(StopReason::kTimeLimit);
  } else if (host_ && std::this_thread::get_id() == owner_ && now >= next_host_call_) {
    next_host_call_ = now + kSecondsBetweenHostCalls;
    const double share = std::max(progress_.load(std::memory_order_relaxed), now / max_seconds_);
    try {
      if (host_(std::min(share, 1.0))) reason_.store(StopReason::kInterrupt);
    } catch (...) {
      // The other threads must stop too, and a host that has failed is not asked again.
      reason_.store(StopReason::kInterrupt);
      throw;
    }
  }
  return reason() != StopReason::kNone;
}

}  // namespace legible
