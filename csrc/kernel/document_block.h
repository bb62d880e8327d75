// A document's rows of Phi, gathered once so that every layer reads them from the cache.
#pragma once

#include "kernel/types.h"
#include "simd/matrix.h"

namespace bplda::BPLDA_ISA {

// Bump allocator over a thread's workspace. Allocations are cache-line aligned and not
// bounds-checked.
class Arena {
 public:
  explicit Arena(float* memory) : next_(memory) {}
  float* allocate(Index size) {
    float* allocation = next_;
    next_ += (size + kPadding - 1) / kPadding * kPadding;
    return allocation;
  }

 private:
  float* next_;
};

// The block is stored words by topics or transposed, whichever leaves fewer SIMD lanes unused. In
// both layouts, the two products that inference needs are one `combine_rows` and one `dot_rows`.
class DocumentBlock {
 public:
  DocumentBlock(const Model& model, const WordId* words, Index length, Arena& arena) {
    const Index word_width = round_up_to_lanes(length);
    const Index topic_width = round_up_to_lanes(model.n_topics);
    constexpr Index kRowCost = Index{2} * kLanes;  // horizontal sum of a row, in multiply-adds
    is_transposed_ = length > 0 && model.n_topics * (word_width + kRowCost) * 5 <
                                       length * (topic_width + kRowCost) * 4;
    if (is_transposed_) {
      float* data = arena.allocate(topic_width * word_width);
      gather_transposed(model, words, length, data);
      matrix_ = {data, model.n_topics, word_width, word_width};
    } else {
      float* data = arena.allocate(length * topic_width);
      gather_rows(model, words, length, data);
      matrix_ = {data, length, topic_width, topic_width};
    }
  }

  // word_vector = Phi * topic_vector
  void multiply(const float* topic_vector, float* word_vector) const {
    is_transposed_ ? combine_rows(matrix_, topic_vector, word_vector)
                   : dot_rows(matrix_, topic_vector, word_vector);
  }

  // topic_vector = Phi' * word_vector
  void multiply_transposed(const float* word_vector, float* topic_vector) const {
    is_transposed_ ? dot_rows(matrix_, word_vector, topic_vector)
                   : combine_rows(matrix_, word_vector, topic_vector);
  }

 private:
  static void gather_rows(const Model& model, const WordId* words, Index length, float* out) {
    for (Index i = 0; i < length; ++i) {
      const float* row = model.topic_word + words[i] * model.stride;
      for (Index k = 0; k < model.n_topics; k += kLanes, out += kLanes) {
        store(out, load(row + k) * load(model.column_scale + k));
      }
    }
  }

  // The lanes past the last word repeat it; their counts are zero.
  static void gather_transposed(const Model model, const WordId* words, Index length, float* out) {
    const Index width = round_up_to_lanes(length);
    for (Index first = 0; first < length; first += kLanes) {
      const float* rows[kLanes];
#pragma GCC unroll 16
      for (int i = 0; i < kLanes; ++i) {
        rows[i] = model.topic_word + words[min(first + i, length - 1)] * model.stride;
      }
      for (Index k = 0; k < model.n_topics; k += kLanes) {
        // The compiler drops the shuffles that only the padding would need.
        dispatch_constant<kLanes / 4>((model.n_topics - k + 3) / 4, [&](auto n_quads) {
          Vec tile[kLanes];
#pragma GCC unroll 16
          for (int i = 0; i < kLanes; ++i) tile[i] = load(rows[i] + k);
          transpose(tile);
#pragma GCC unroll 16
          for (int i = 0; i < 4 * n_quads.kValue; ++i) {
            store(out + (k + i) * width + first, tile[i] * model.column_scale[k + i]);
          }
        });
      }
    }
  }

  Matrix matrix_{};
  bool is_transposed_;
};

}  // namespace bplda::BPLDA_ISA
