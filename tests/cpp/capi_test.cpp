// The C API's guarantees on memory, threads and floating point. Only public headers are included,
// because the wrapper's names collide with the core's.
#include <gtest/gtest.h>

#include <atomic>
#include <bplda/bplda.hpp>
#include <cfenv>
#include <cstdlib>
#include <thread>

#if defined(__linux__) && defined(BPLDA_SHARED)
#include <dlfcn.h>
#endif

namespace {

constexpr const char* kClassifier = BPLDA_MODELS "/version-1-classifier.bplda";
constexpr const char* kText = "WIND and café, 進球 for the team";

std::atomic<int> n_allocations{0};
std::atomic<int> failing_allocation{-1};

}  // namespace

#ifdef __linux__
// The linker sends the library's allocations here. NOLINTBEGIN(bugprone-reserved-identifier)
extern "C" {
void* __real_calloc(size_t n, size_t size);
void* __real__Znwm(size_t size);
void* __wrap_calloc(size_t n, size_t size) {
  return n_allocations++ == failing_allocation ? nullptr : __real_calloc(n, size);
}
[[gnu::visibility("default")]] void* __wrap__Znwm(size_t size) {
  ++n_allocations;
  return __real__Znwm(size);
}
}
// NOLINTEND(bugprone-reserved-identifier)

TEST(CApi, DoesNotAllocateAfterWarmUp) {
  const bplda::Model model(kClassifier);
  const std::vector<int32_t> words{3, 1, 3};
  const std::vector<float> counts{1, 2, 3};
  bplda::Prediction result = model.predict_counts(words, counts, model.predict_text(kText));
  ASSERT_GT(n_allocations.exchange(0), 0);
  for (int i = 0; i < 100; ++i) {
    result = model.predict_text(kText, std::move(result));
    result = model.predict_counts(words, counts, std::move(result));
  }
  EXPECT_EQ(n_allocations, 0);
}

TEST(CApi, AllocationFailureDoesNotAffectTheNextDocument) {
  const bplda::Model model(kClassifier);
  const auto expected = model.predict_text("rain").outputs;
  int n_failures = 0;
  for (int allocation_index = 0; allocation_index < 40; ++allocation_index) {
    std::thread([&] {
      double outputs[2];
      const bplda_results results{nullptr, nullptr, outputs, nullptr, nullptr};
      failing_allocation = n_allocations + allocation_index;
      const auto status = bplda_predict_text(model.get(), "wind and team", 13, &results, nullptr);
      failing_allocation = -1;
      n_failures += static_cast<int>(status == BPLDA_ERROR_MEMORY);
      EXPECT_EQ(model.predict_text("rain").outputs, expected);
    }).join();
  }
  EXPECT_GT(n_failures, 5);
}
#endif

TEST(CApi, ThreadsShareModelsOfDifferentSizes) {
  const bplda::Model text(kClassifier);
  const bplda::Model counts(BPLDA_MODELS "/version-1-plsa.bplda");
  const auto score_documents = [&] {
    return std::pair(counts.predict_counts({counts.n_words() - 1, 0}, {2, 1}).topic_shares,
                     text.predict_text(kText).outputs);
  };
  const auto expected = score_documents();
  std::vector<std::thread> threads(4);
  for (std::thread& thread : threads) {
    thread = std::thread([&] {
      for (int i = 0; i < 200; ++i) EXPECT_EQ(score_documents(), expected);
    });
  }
  for (std::thread& thread : threads) thread.join();
}

TEST(CApi, IgnoresAndPreservesTheCallersFloatingPointState) {
  const auto load_and_score = [] {
    const bplda::Model model(kClassifier);
    return std::pair(model.predict_text(kText).outputs, model.top_words(0, 5, 0.6));
  };
  const auto expected = load_and_score();
  std::feclearexcept(FE_ALL_EXCEPT);
  std::fesetround(FE_UPWARD);
#ifdef __GLIBC__
  feenableexcept(FE_ALL_EXCEPT);
#endif
  const auto actual = load_and_score();
  const int flags = std::fetestexcept(FE_ALL_EXCEPT);
  const int rounding = std::fegetround();
  std::fesetenv(FE_DFL_ENV);
  EXPECT_EQ(actual, expected);
  EXPECT_EQ(flags, 0);
  EXPECT_EQ(rounding, FE_UPWARD);
}

TEST(CApi, ScoringAfterWorkspaceDestructionIsAnError) {
  const bplda::Model model(kClassifier);
  bplda_status status = BPLDA_OK;
  struct ScoreOnDestruction {
    const bplda_model* model;
    bplda_status* status;
    ~ScoreOnDestruction() {
      const bplda_results results{};
      *status = bplda_predict_text(model, "wind", 4, &results, nullptr);
    }
  };
  std::thread([&] {
    thread_local const ScoreOnDestruction guard{model.get(), &status};
    EXPECT_GT(model.predict_text(kText).n_known, 0);
  }).join();
  EXPECT_EQ(status, BPLDA_ERROR_OTHER);
}

TEST(CApi, WrapperThrowsWithStatusAndMessage) {
  try {
    (void)bplda::Model(kClassifier).predict_counts({-1}, {1});
    FAIL();
  } catch (const bplda::Error& error) {
    EXPECT_EQ(error.status(), BPLDA_ERROR_ARGUMENT);
    EXPECT_NE(std::string(error.what()).find("word id -1"), std::string::npos);
  }
}

#if defined(__linux__) && defined(BPLDA_SHARED)
TEST(CApi, ScoringThreadMayOutliveDlclose) {
  std::thread([] {
    void* library = dlopen(BPLDA_SHARED, RTLD_NOW);
    ASSERT_NE(library, nullptr);
    const auto find_symbol = [&](auto* prototype, const char* name) {
      return reinterpret_cast<decltype(prototype)>(dlsym(library, name));
    };
    bplda_model* model = nullptr;
    const bplda_results results{};
    EXPECT_EQ(find_symbol(bplda_load, "bplda_load")(kClassifier, &model, nullptr), BPLDA_OK);
    const auto predict = find_symbol(bplda_predict_text, "bplda_predict_text");
    EXPECT_EQ(predict(model, "wind", 4, &results, nullptr), BPLDA_OK);
    find_symbol(bplda_free, "bplda_free")(model);
    EXPECT_EQ(dlclose(library), 0);
  }).join();
}
#endif
