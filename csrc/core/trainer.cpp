#include "core/trainer.h"

#include <algorithm>
#include <cmath>

#include "core/active_kernel.h"
#include "core/errors.h"
#include "core/random.h"
#include "simd/prefetch.h"

namespace bplda {
namespace {

// Limits the thread count so that each thread has tens of microseconds of work per batch. With
// less, synchronization costs more than the thread saves.
Index choose_thread_count(const Model& model, const Corpus& corpus, Index batch_size,
                          Index n_threads) {
  constexpr double kMinWorkPerThread = 40'000;  // words * stride * layers per batch
  constexpr double kDocumentOverhead = 10;      // fixed cost per document, in words
  double n_entries = 0;
  for (Index row = 0; row < corpus.size(); ++row)
    n_entries += static_cast<double>(corpus[row].length);
  const double mean_length = n_entries / static_cast<double>(corpus.size() + 1) + kDocumentOverhead;
  const double work =
      mean_length * static_cast<double>(batch_size * model.stride * model.settings.n_layers);
  const auto max_threads = static_cast<double>(std::min(n_threads, batch_size));
  return static_cast<Index>(std::clamp(work / kMinWorkPerThread, 1.0, max_threads));
}

}  // namespace

Trainer::Trainer(const Kernel& kernel, const Model& model, const Corpus& corpus,
                 const Objective& objective, TopicOptimizer& optimizer, const CoefUpdate& coef,
                 Index batch_size, Index n_threads)
    : kernel_(kernel),
      model_(model),
      corpus_(corpus),
      objective_(objective),
      optimizer_(optimizer),
      coef_(coef),
      batch_size_(batch_size),
      n_threads_(choose_thread_count(model, corpus, batch_size, n_threads)),
      rank_(objective.learn_words ? 1 : 2 * model.settings.n_layers),
      ranges_(corpus, batch_size, model.stride),
      workspaces_(n_threads_),
      gradients_(batch_size),
      proportions_(batch_size * model.stride),
      score_gradients_(batch_size * round_up_to_padding(model.n_outputs)),
      slot_of_word_(model.n_words),
      word_of_slot_(model.n_words),
      slot_rows_(model.n_words * model.stride),
      slot_weight_gradients_(model.n_words),
      slot_document_counts_(model.n_words) {
  std::fill_n(slot_of_word_.data(), model.n_words, -1);
}

double Trainer::train_rows(const std::int64_t* rows, Index n_rows, std::int64_t n_completed_steps,
                           std::uint64_t seed, const std::function<void()>& poll) {
  for (Index i = 0; i < n_rows && !objective_.learn_words; ++i) {
    check_argument(get_target(rows[i]) != nullptr, "Row ", rows[i], " of targets has no label.");
  }
  plan_micro_batches(rows, n_rows);
  double loss = 0;
  std::exception_ptr first_error;
  run_team(n_threads_, [&](const ThreadTeam& team) {
    BatchGradient batch = create_batch_gradient(team);
    for (const MicroBatch& micro_batch : micro_batches_) {
      compute_gradients(team, micro_batch, rows, seed);
      team.wait_at_barrier();
      add_gradients(team, micro_batch, batch);
      if (team.thread_index == 0) {
        next_document_ = 0;
        add_losses(micro_batch, rows, loss);
      }
      if (micro_batch.ends_batch) {
        const Index n_documents = (micro_batch.end - 1) % batch_size_ + 1;
        const std::int64_t step = n_completed_steps + micro_batch.first / batch_size_ + 1;
        if (!objective_.learn_words) update_coef(team, n_documents, step);
        optimizer_.update_topics({kernel_, model_, team, ranges_, batch, n_documents, step});
        batch.n_slots = 0;
      }
      if (team.thread_index == 0 && poll) {
        try {
          poll();
        } catch (...) {
          first_error = std::current_exception();
        }
      }
      team.wait_at_barrier();
      if (first_error) return;
    }
  });
  if (first_error) std::rethrow_exception(first_error);
  return loss;
}

// Splits `rows` into micro-batches and allocates for the largest, so that the threads never
// allocate.
void Trainer::plan_micro_batches(const std::int64_t* rows, Index n_rows) {
  constexpr Index kFloatsPerThread = Index{1}
                                     << 17;  // gradient factors that fit in a core's L2 cache
  constexpr Index kMinDocumentsPerThread = 8;
  constexpr Index kMaxFloats = Index{1} << 24;  // gradient factors per micro-batch
  micro_batches_.clear();
  entry_offsets_.resize(n_rows);
  Index first = 0;
  Index n_entries = 0;
  Index max_entries = 0;
  Index max_documents = 0;
  Index max_length = 0;
  for (Index i = 0; i < n_rows; ++i) {
    const Index length = corpus_[rows[i]].length;
    entry_offsets_[i] = n_entries;
    n_entries += length;
    max_length = std::max(max_length, length);
    max_entries = std::max(max_entries, n_entries);
    const bool ends_batch = (i + 1) % batch_size_ == 0 || i + 1 == n_rows;
    const Index n_documents = i + 1 - first;
    max_documents = std::max(max_documents, n_documents);
    const Index n_floats = rank_ * (n_entries + n_documents * model_.stride);
    const bool is_full =
        n_floats > kMaxFloats || (n_floats > kFloatsPerThread * n_threads_ &&
                                  i - first >= kMinDocumentsPerThread * n_threads_);
    if (ends_batch || is_full) {
      micro_batches_.push_back({first, i + 1, ends_batch});
      first = i + 1;
      n_entries = 0;
    }
  }
  entry_words_.reserve(max_entries);
  word_factors_.reserve(max_entries * rank_ + kPadding);
  topic_factors_.reserve(max_documents * rank_ * model_.stride);
  entry_weight_gradients_.reserve(max_entries);
  for (auto& workspace : workspaces_)
    workspace.reserve(compute_workspace_size(model_, max_length, true));
}

BatchGradient Trainer::create_batch_gradient(const ThreadTeam& team) {
  const Index first = ranges_.get_start(team.get_slice_start(WordRanges::kRangeCount));
  return {slot_of_word_.data(),
          slot_rows_.data() + first * model_.stride,
          slot_weight_gradients_.data() + first,
          slot_document_counts_.data() + first,
          word_of_slot_.data() + first,
          workspaces_[team.thread_index].data()};
}

// Returns null if `row` has no label.
inline const float* Trainer::get_target(Index row) const {
  if (objective_.targets == nullptr) return nullptr;
  const float* target = objective_.targets + row * objective_.target_width;
  for (Index i = 0; i < objective_.target_width; ++i) {
    if (!std::isnan(target[i])) return target;
  }
  return nullptr;
}

LossOptions Trainer::make_loss_options(Index row, std::uint64_t seed) const {
  LossOptions options;
  options.target = get_target(row);
  if (objective_.targets != nullptr) options.label_weight = objective_.label_weights[row];
  options.learn_words = objective_.learn_words;
  if (objective_.initial_proportions != nullptr)
    options.initial_proportions = objective_.initial_proportions + row * model_.stride;
  options.label_pseudocount = objective_.label_pseudocount * options.label_weight;
  options.error_limit = objective_.error_limit;
  options.dropout = objective_.dropout;
  options.word_mask_rate = objective_.word_mask_rate;
  options.unmasked_loss_weight = objective_.unmasked_loss_weight;
  options.seed = generate_random(seed, row);
  return options;
}

void Trainer::compute_gradients(const ThreadTeam& team, const MicroBatch& micro_batch,
                                const std::int64_t* rows, std::uint64_t seed) {
  const Index n_rows = micro_batch.end - micro_batch.first;
  for (Index n_claimed = next_document_; n_claimed < n_rows;) {
    // Guided scheduling: chunk sizes decrease, so that the threads finish together.
    const Index end = n_claimed + std::max<Index>(1, (n_rows - n_claimed) / (2 * team.size));
    if (!next_document_.compare_exchange_weak(n_claimed, end)) continue;
    for (Index i = micro_batch.first + n_claimed; i < micro_batch.first + end; ++i) {
      prefetch_documents(rows + i, micro_batch.end - i);
      const Index batch_index = i % batch_size_;
      DocumentGradient gradient{
          entry_words_.data() + entry_offsets_[i],
          word_factors_.data() + entry_offsets_[i] * rank_,
          topic_factors_.data() + (i - micro_batch.first) * rank_ * model_.stride,
          entry_weight_gradients_.data() + entry_offsets_[i],
          proportions_.data() + batch_index * model_.stride,
          score_gradients_.data() + batch_index * round_up_to_padding(model_.n_outputs)};
      kernel_.compute_document_gradient(model_, corpus_[rows[i]], make_loss_options(rows[i], seed),
                                        workspaces_[team.thread_index].data(), gradient);
      gradients_[batch_index] = gradient;
    }
    n_claimed = next_document_;
  }
}

// Rows are in random order, so prefetch in two stages: the `Document` descriptor
// kRowPrefetchDistance rows ahead, and its words kWordPrefetchDistance rows ahead.
void Trainer::prefetch_documents(const std::int64_t* rows, Index n_remaining) const {
  constexpr Index kWordPrefetchDistance = 2;
  constexpr Index kRowPrefetchDistance = 6;
  if (n_remaining > kWordPrefetchDistance) prefetch_document(corpus_[rows[kWordPrefetchDistance]]);
  if (n_remaining <= kRowPrefetchDistance) return;
  prefetch_read(&corpus_[rows[kRowPrefetchDistance]]);
  if (objective_.targets == nullptr) return;
  prefetch_read(objective_.targets + rows[kRowPrefetchDistance] * objective_.target_width);
  prefetch_read(objective_.label_weights + rows[kRowPrefetchDistance]);
}

void Trainer::add_gradients(const ThreadTeam& team, const MicroBatch& micro_batch,
                            BatchGradient& batch) const {
  const WordId first_word = ranges_.get_start(team.get_slice_start(WordRanges::kRangeCount));
  const WordId end_word = ranges_.get_start(team.get_slice_end(WordRanges::kRangeCount));
  for (Index i = micro_batch.first; i < micro_batch.end; ++i) {
    if (i + 1 < micro_batch.end) {  // another core may have written it
      const DocumentGradient& next = gradients_[(i + 1) % batch_size_];
      prefetch_document({next.words, next.log_weight_gradients, next.length});
    }
    kernel_.accumulate_gradient(model_, gradients_[i % batch_size_], first_word, end_word, batch);
  }
}

void Trainer::add_losses(const MicroBatch& micro_batch, const std::int64_t* rows,
                         double& loss) const {
  for (Index i = micro_batch.first; i < micro_batch.end; ++i) {
    const float weight = objective_.learn_words ? 1 : objective_.label_weights[rows[i]];
    loss += weight * gradients_[i % batch_size_].loss;
  }
}

void Trainer::update_coef(const ThreadTeam& team, Index n_documents, std::int64_t step) const {
  CoefUpdate update = coef_;
  update.gradient_scale = 1.0F / static_cast<float>(n_documents);
  update.first_moment_correction = static_cast<float>(1 / (1 - std::pow(kAdamBeta1, step)));
  update.second_moment_correction = static_cast<float>(1 / (1 - std::pow(kAdamBeta2, step)));
  for (Index output = team.get_slice_start(model_.n_outputs);
       output < team.get_slice_end(model_.n_outputs); ++output) {
    kernel_.update_coef(model_, update, output, proportions_.data(), score_gradients_.data(),
                        round_up_to_padding(model_.n_outputs), n_documents,
                        workspaces_[team.thread_index].data());
  }
}

}  // namespace bplda
