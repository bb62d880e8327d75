// All use of OpenMP. Without OpenMP, everything runs on the calling thread.
#pragma once

#include <algorithm>
#include <atomic>
#include <exception>
#include <functional>
#include <mutex>

#include "kernel/types.h"
#include "simd/float_mode.h"

#ifdef _OPENMP
#include <omp.h>
#endif

namespace bplda {

// The thread count and cancellation hook of a long computation.
struct Workers {
  Index n_threads = 1;
  // If set, it is called frequently on the caller's thread, and cancels the computation by
  // throwing.
  std::function<void()> poll = nullptr;
};

// A spin barrier that yields after a few microseconds. OpenMP's barrier spins for milliseconds,
// which on an oversubscribed machine keeps the awaited thread from being scheduled.
class Barrier {
 public:
  void wait(Index n_threads);

 private:
  alignas(64) std::atomic<Index> n_waiting_{0};
  alignas(64) std::atomic<Index> generation_{0};
};

// One thread's view of a parallel region.
struct ThreadTeam {
  Index thread_index = 0;
  Index size = 1;
  Barrier* barrier = nullptr;

  void wait_at_barrier() const {
    if (size > 1) barrier->wait(size);
  }

  // This thread's slice of [0, n) is [get_slice_start(n), get_slice_end(n)).
  [[nodiscard]] Index get_slice_start(Index n) const { return n * thread_index / size; }
  [[nodiscard]] Index get_slice_end(Index n) const { return n * (thread_index + 1) / size; }
};

// Returns the thread limit from OpenMP's settings, such as OMP_NUM_THREADS.
Index get_openmp_thread_limit();

// Registers the fork handlers that let a child process start threads after its parent has used
// them. Returns false in a child whose OpenMP runtime cannot start threads.
bool prepare_for_fork();

// Runs `work(team)` on at most `n_threads` threads, under KernelFloatMode. `work` must not throw.
template <class Work>
void run_team([[maybe_unused]] Index n_threads, const Work& work) {
#ifdef _OPENMP
  if (n_threads > 1 && prepare_for_fork()) {
    Barrier barrier;
#pragma omp parallel num_threads(static_cast<int>(n_threads))
    {
      const KernelFloatMode mode;
      const ThreadTeam team{omp_get_thread_num(), omp_get_num_threads(), &barrier};
      work(team);
      team.wait_at_barrier();
    }
    return;
  }
#endif
  const KernelFloatMode mode;
  work(ThreadTeam{});
}

// Calls `work(thread, first, end)` for consecutive chunks of [0, n) of at most `grain_size`
// indices, with dynamic scheduling. An exception cancels the remaining chunks and is rethrown on
// the caller's thread.
template <class Work>
void parallel_for(Index n, Index grain_size, const Workers& workers, const Work& work) {
  std::atomic<Index> next_index{0};
  std::exception_ptr first_error;
  std::mutex error_mutex;
  run_team(std::min(workers.n_threads, (n + grain_size - 1) / grain_size),
           [&](const ThreadTeam& team) {
             try {
               for (Index first = 0; (first = next_index.fetch_add(grain_size)) < n;) {
                 work(team.thread_index, first, std::min(first + grain_size, n));
                 if (team.thread_index == 0 && workers.poll) workers.poll();
               }
             } catch (...) {
               next_index = n;
               const std::scoped_lock lock(error_mutex);
               first_error = std::current_exception();
             }
           });
  if (first_error) std::rethrow_exception(first_error);
}

}  // namespace bplda
