// tests/python compares the values with the formulas. These tests check memory accesses.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "simd/float_mode.h"
#include "support.h"

namespace bplda {
namespace {

class Kernels : public InstructionSetTest {};
INSTANTIATE_TEST_SUITE_P(All, Kernels, testing::ValuesIn(list_instruction_sets()),
                         Kernels::get_parameter_name);

bool are_all_finite(const float* values, Index n) {
  return std::all_of(values, values + n, [](float value) { return std::isfinite(value); });
}

// Workspaces and results are initialized to NaN, so that uninitialized reads show in the results.
struct KernelCase {
  const Kernel& kernel;
  const Model& model;
  Document document;

  [[nodiscard]] Floats predict_document() const {
    Floats workspace(compute_workspace_size(model, document.length, false), NAN);
    Floats proportions(model.n_topics, NAN);
    Floats outputs(model.n_outputs, NAN);
    kernel.predict_document(model, document, workspace.data(), proportions.data(), outputs.data());
    EXPECT_NEAR(std::accumulate(proportions.begin(), proportions.end(), 0.0), 1, 1e-5);
    EXPECT_TRUE(are_all_finite(outputs.data(), model.n_outputs));
    return proportions;
  }

  [[nodiscard]] Floats evaluate_path_point(float interpolation_weight) const {
    Floats workspace(compute_workspace_size(model, document.length, true), NAN);
    Floats proportions(model.n_topics, NAN);
    Floats word_gradients(std::max<Index>(document.length, 1), NAN);
    kernel.evaluate_path_point(
        model, document,
        {interpolation_weight, proportions.data(), model.coef, word_gradients.data()},
        workspace.data());
    EXPECT_TRUE(are_all_finite(word_gradients.data(), document.length));
    return proportions;
  }

  [[nodiscard]] Floats compute_document_gradient(const LossOptions& options) const {
    Floats workspace(compute_workspace_size(model, document.length, true), NAN);
    std::vector<WordId> words(document.length);
    const Index rank = options.learn_words ? 1 : 2 * model.settings.n_layers;
    Floats word_factors(rank * document.length + 3, NAN);
    Floats topic_factors(rank * model.stride, NAN);
    Floats weights(std::max<Index>(document.length, 1), NAN);
    Floats proportions(model.stride, NAN);
    Floats score_gradient(round_up_to_padding(model.n_outputs), NAN);
    DocumentGradient out{words.data(),   word_factors.data(), topic_factors.data(),
                         weights.data(), proportions.data(),  score_gradient.data()};
    kernel.compute_document_gradient(model, document, options, workspace.data(), out);
    EXPECT_TRUE(std::isfinite(out.loss));
    EXPECT_EQ(out.length > 0, document.length > 0);
    EXPECT_TRUE(are_all_finite(weights.data(), out.length));
    EXPECT_TRUE(are_all_finite(word_factors.data(), rank * out.length));
    for (Index i = 0; i < rank; ++i) {
      EXPECT_TRUE(are_all_finite(&topic_factors[i * model.stride], model.n_topics));
    }
    proportions.resize(model.n_topics);
    return proportions;
  }
};

void check_every_entry_point(const Kernel& kernel, const Model& model, Index length) {
  SCOPED_TRACE(testing::Message() << model.n_topics << " topics, " << length << " words");
  std::vector<WordId> words(length);
  std::iota(words.begin(), words.end(), static_cast<WordId>(model.n_words - length));
  const Floats counts = make_uniform_values(length, 4);
  const Floats target(model.settings.head == Head::kSoftmax ? 1 : model.n_outputs, 1);
  const KernelCase test{kernel, model, {words.data(), counts.data(), length}};
  LossOptions options;
  options.target = target.data();
  EXPECT_EQ(test.compute_document_gradient(options), test.predict_document());
  EXPECT_EQ(test.evaluate_path_point(1), test.predict_document());
  EXPECT_TRUE(are_all_finite(test.evaluate_path_point(0.1F).data(), model.n_topics));

  options.label_pseudocount = 2;  // with the label loss, this needs the largest workspace
  EXPECT_TRUE(are_all_finite(test.compute_document_gradient(options).data(), model.n_topics));

  Floats initial_proportions = ModelWeights::make_padded_rows(1, model.n_topics, 5);
  options.initial_proportions = initial_proportions.data();
  options.learn_words = true;
  options.dropout = 0.9F;
  options.word_mask_rate = 0.3F;
  const Floats proportions = test.compute_document_gradient(options);
  EXPECT_TRUE(std::equal(proportions.begin(), proportions.end(), initial_proportions.begin()));
}

TEST_P(Kernels, StayWithinTheWorkspaceAtBoundarySizes) {
  const KernelFloatMode mode;
  for (const StepRule rule :
       {StepRule::kPower, StepRule::kConstant, StepRule::kLineSearchKl, StepRule::kLineSearchL1}) {
    for (const Head head : {Head::kSoftmax, Head::kGaussian, Head::kSigmoid}) {
      for (const Index n_topics : {1, 3, 16, 17, 100}) {
        const Index n_layers = n_topics == 3 ? 16 : 2;
        const float step_size = rule == StepRule::kPower ? 1.5F : 0.01F;
        const ModelWeights weights({rule, n_layers, step_size, true, head, 1}, 300, n_topics,
                                   n_topics == 3 ? 33 : 2);
        for (const Index length : {0, 1, 15, 16, 17, 300}) {
          check_every_entry_point(get_kernel(GetParam()), weights.model, length);
        }
      }
    }
  }
}

TEST_P(Kernels, ProcessALongDocument) {
  const KernelFloatMode mode;
  for (const Index n_topics : {1, 17, 100}) {
    const ModelWeights weights({StepRule::kPower, 3, 2, false, Head::kSoftmax, 1}, 5000, n_topics,
                               2);
    check_every_entry_point(get_kernel(GetParam()), weights.model, 5000);
  }
}

}  // namespace
}  // namespace bplda
