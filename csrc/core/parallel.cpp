#include "core/parallel.h"

#include <thread>

#if defined(_OPENMP) && !defined(_WIN32)
#include <pthread.h>
#endif

namespace bplda {

void Barrier::wait(Index n_threads) {
  const Index generation = generation_;
  if (++n_waiting_ == n_threads) {
    n_waiting_ = 0;
    ++generation_;
    return;
  }
  constexpr Index kMaxSpins = 20'000;  // iterations before yielding: a few microseconds
  for (Index spins = 0; generation_ == generation; ++spins) {
    if (spins > kMaxSpins) std::this_thread::yield();
  }
}

Index get_openmp_thread_limit() {
#ifdef _OPENMP
  return omp_get_max_threads();
#else
  return 1;
#endif
}

bool prepare_for_fork() {
  static bool can_start_threads = true;
#if defined(KMP_VERSION_MAJOR) && !defined(_WIN32)
  // LLVM's OpenMP would recover by itself, but scikit-learn sets KMP_INIT_AT_FORK=FALSE.
  [[maybe_unused]] static const int registered =
      pthread_atfork(nullptr, nullptr, [] { can_start_threads = false; });
#elif defined(_OPENMP) && !defined(_WIN32)
  // GNU OpenMP's child would wait for pooled threads that fork did not copy.
  [[maybe_unused]] static const int registered =
      pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
#endif
  return can_start_threads;
}

}  // namespace bplda
