#include <cmath>

#include "probe.h"
#include "support.h"

namespace bplda {
namespace {

class Vectors : public InstructionSetTest {
 protected:
  static const Probe& get_probe() {
#ifdef BPLDA_X86_KERNELS
    if (GetParam() == InstructionSet::kAvx512) return avx512::kProbe;
    if (GetParam() == InstructionSet::kAvx2) return avx2::kProbe;
#endif
    return baseline::kProbe;
  }
};
INSTANTIATE_TEST_SUITE_P(All, Vectors, testing::ValuesIn(list_instruction_sets()),
                         Vectors::get_parameter_name);

double compute_dot_product(const float* a, Index a_stride, const float* b, Index b_stride,
                           Index n) {
  double sum = 0;
  for (Index i = 0; i < n; ++i) sum += double{a[i * a_stride]} * b[i * b_stride];
  return sum;
}

TEST_P(Vectors, ExpAndLogAreAccurateOverTheirRange) {
  for (int i = -8700; i <= 8700; ++i) {
    const float x = static_cast<float>(i) / 100;
    ASSERT_NEAR(get_probe().exp(x) / std::exp(double{x}), 1, 5e-7) << x;
    const float y = std::exp(x);
    ASSERT_NEAR(get_probe().log(y), std::log(double{y}), 3e-7 * std::abs(x)) << y;
  }
}

TEST_P(Vectors, ExpIsNormalForAnyArgument) {
  for (const float x : {-INFINITY, -1e30F, -88.0F, 89.0F, 1e30F, INFINITY, NAN}) {
    EXPECT_TRUE(std::isnormal(get_probe().exp(x))) << x;
  }
}

// The padding after a document's counts is uninitialized.
TEST_P(Vectors, LogIsFiniteForAnyArgument) {
  for (const float x : {-INFINITY, -1e30F, -0.4F, -1e-30F, -0.0F, INFINITY, NAN}) {
    EXPECT_TRUE(std::isfinite(get_probe().log(x))) << x;
  }
}

TEST_P(Vectors, LogGapKeepsItsPrecisionNearOne) {
  for (int i = 0; i < 130; ++i) {
    const float gap = 0.9F * std::exp(static_cast<float>(-i) / 10);
    for (const float x : {1 - gap, 1 + gap}) {
      const double u = double{x} - 1;
      ASSERT_NEAR(get_probe().compute_log_gap(x) / (u - std::log1p(u)), 1, 2e-5) << x;
    }
  }
}

TEST_P(Vectors, MatrixVectorProductsMatchScalarLoops) {
  for (Index width = 16; width <= 160; width += 16) {
    for (Index n_rows = 0; n_rows <= 35; ++n_rows) {
      const Floats matrix = make_uniform_values(n_rows * width, 1);
      const Floats column_vector = make_uniform_values(width, 2);
      const Floats row_weights = make_uniform_values(n_rows, 3);
      Floats row_products(round_up_to_padding(n_rows));
      Floats column_sums(width, NAN);
      get_probe().dot_rows(matrix.data(), n_rows, width, column_vector.data(), row_products.data());
      get_probe().combine_rows(matrix.data(), n_rows, width, row_weights.data(),
                               column_sums.data());
      for (Index i = 0; i < round_up_to_padding(n_rows); ++i) {
        ASSERT_NEAR(row_products[i],
                    i < n_rows
                        ? compute_dot_product(&matrix[i * width], 1, column_vector.data(), 1, width)
                        : 0,
                    1e-4);
      }
      for (Index j = 0; j < width; ++j) {
        ASSERT_NEAR(
            column_sums[j],
            n_rows > 0 ? compute_dot_product(&matrix[j], width, row_weights.data(), 1, n_rows) : 0,
            1e-4);
      }
    }
  }
}

TEST_P(Vectors, OuterProductsMatchScalarLoops) {
  constexpr Index kTerms = 5;
  for (Index width = 16; width <= 96; width += 16) {
    for (const Index n_out : {0, 4, 16}) {
      const Floats left = make_uniform_values(kTerms * width, 1);
      const Floats right = make_uniform_values(kTerms * width, 2);
      Floats out(n_out * width, 1);
      get_probe().add_outer_products(left.data(), right.data(), kTerms, width, n_out, out.data());
      for (Index i = 0; i < n_out * width; ++i) {
        ASSERT_NEAR(out[i] - 1,
                    compute_dot_product(&left[i / width], width, &right[i % width], width, kTerms),
                    1e-5);
      }
    }
  }
}

TEST(Dispatch, ParsesANameAndListsTheChoicesForAnUnknownOne) {
  for (const InstructionSet set : list_instruction_sets()) {
    EXPECT_EQ(parse_instruction_set(get_instruction_set_name(set)), set);
  }
  EXPECT_EQ(parse_instruction_set("BaseLine"), InstructionSet::kBaseline);
  EXPECT_NE(get_error_message([] { parse_instruction_set("mmx"); }).find("supports: baseline"),
            std::string::npos);
}

}  // namespace
}  // namespace bplda
