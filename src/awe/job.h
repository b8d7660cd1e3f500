#ifndef LEGIBLE_AWE_JOB_H
#define LEGIBLE_AWE_JOB_H

#include <cstddef>
#include <utility>

#include "awe/errors.h"
#include "support/workers.h"

namespace legible::awe {

// The threads, progress and Ctrl-C of one call. Half a model is of no use, so stopping throws.
class Job {
 public:
  Job(std::size_t threads, Cancellation::Host host)
      : cancellation_(std::move(host)), workers_(threads) {}

  std::size_t threads() const { return workers_.size(); }

  // The loops that follow move the progress bar between these shares.
  void set_stage(double from, double to) {
    from_ = from;
    to_ = to;
  }

  void for_each(std::size_t count, const Workers::Task& task) {
    const bool finished =
        workers_.for_each(count, cancellation_, [&](std::size_t index, std::size_t worker) {
          const double share = static_cast<double>(index) / static_cast<double>(count);
          cancellation_.set_progress(from_ + (to_ - from_) * share);
          task(index, worker);
        });
    if (!finished) throw Interrupted();
  }

  void stop_if_asked() {
    if (cancellation_.requested()) throw Interrupted();
  }

 private:
  Cancellation cancellation_;
  Workers workers_;
  double from_ = 0.0;
  double to_ = 1.0;
};

}  // namespace legible::awe

#endif
