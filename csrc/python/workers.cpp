#include <chrono>

#include "python/bindings.h"

namespace bplda::python {

Workers make_interruptible_workers(Index n_threads) {
  check_argument(n_threads > 0, "n_threads=", n_threads, " must be positive");
  using Clock = std::chrono::steady_clock;
  // Acquiring the GIL may block on another Python thread, so polls are rate-limited.
  static constexpr auto kPollInterval = std::chrono::milliseconds(100);
  return {n_threads, [last_poll = Clock::now()]() mutable {
            if (Clock::now() - last_poll < kPollInterval) return;
            const py::gil_scoped_acquire gil_acquire;
            if (PyErr_CheckSignals() != 0) throw py::error_already_set();
            last_poll = Clock::now();
          }};
}

}  // namespace bplda::python
