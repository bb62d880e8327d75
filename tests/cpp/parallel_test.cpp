#include "core/parallel.h"

#include <cfenv>
#include <limits>
#include <thread>

#include "support.h"

namespace bplda {
namespace {

bool are_denormals_enabled() {
  const volatile float min_normal = std::numeric_limits<float>::min();
  const volatile float half = min_normal / 2;
  return half > 0;
}

bool is_rounding_upward() {
  const volatile float one = 1;
  const volatile float sum = one + 1e-10F;
  return sum > 1;
}

TEST(ParallelFor, VisitsEachIndexOnce) {
  for (const Index n_threads : {1, 3}) {
    for (const Index n : {0, 1, 7, 1000}) {
      std::vector<int> visits(n);
      parallel_for(n, 7, {n_threads}, [&](Index thread, Index first, Index end) {
        EXPECT_LT(thread, n_threads);
        for (Index i = first; i < end; ++i) ++visits[i];
      });
      EXPECT_EQ(visits, std::vector<int>(n, 1));
    }
  }
}

TEST(ParallelFor, RethrowsAWorkerExceptionOnTheCallingThread) {
  const auto work = [](Index, Index first, Index) {
    if (first == 50) throw std::invalid_argument("chunk 50");
  };
  for (const Index n_threads : {1, 3}) {
    EXPECT_EQ(get_error_message([&] { parallel_for(100, 1, {n_threads}, work); }), "chunk 50");
  }
}

TEST(ParallelFor, StopsWhenThePollThrows) {
  int n_chunks = 0;
  const Workers workers{1, [] { throw std::invalid_argument("stop"); }};
  EXPECT_EQ(get_error_message(
                [&] { parallel_for(9, 1, workers, [&](Index, Index, Index) { ++n_chunks; }); }),
            "stop");
  EXPECT_EQ(n_chunks, 1);
}

TEST(ParallelFor, PollsOnlyOnTheCallersThread) {
  const auto caller = std::this_thread::get_id();
  const Workers workers{3, [&] { EXPECT_EQ(std::this_thread::get_id(), caller); }};
  parallel_for(1000, 1, workers, [](Index, Index, Index) { std::this_thread::yield(); });
}

TEST(FloatMode, AppliesInWorkersAndIsRestoredAfterAnException) {
#if !defined(__SSE2__) && !defined(__aarch64__)
  GTEST_SKIP() << "KernelFloatMode has no effect on this architecture";
#endif
  const auto work = [](Index, Index, Index) {
    EXPECT_FALSE(are_denormals_enabled());
    EXPECT_FALSE(is_rounding_upward());
    throw std::invalid_argument("stop");
  };
  std::fesetround(FE_UPWARD);
  for (const Index n_threads : {1, 3}) {
    EXPECT_EQ(get_error_message([&] { parallel_for(9, 1, {n_threads}, work); }), "stop");
    EXPECT_TRUE(are_denormals_enabled());
    EXPECT_TRUE(is_rounding_upward());
  }
  std::fesetround(FE_TONEAREST);
}

}  // namespace
}  // namespace bplda
