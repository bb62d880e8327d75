#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "core/buffer.h"
#include "core/corpus.h"
#include "core/parallel.h"

namespace bplda {

// A partition of the vocabulary into ranges of about equal cost per batch.
//
// The boundaries do not depend on the thread count. Each range belongs to one thread, and a sum
// over words is computed within each range and then across ranges, so its rounding does not depend
// on the thread count either.
class WordRanges {
 public:
  static constexpr Index kRangeCount = 64;

  WordRanges(const Corpus& corpus, Index batch_size, Index stride);

  // Range r contains the words [get_start(r), get_start(r + 1)).
  [[nodiscard]] WordId get_start(Index range) const { return starts_[range]; }
  [[nodiscard]] const std::uint8_t* range_of_word() const { return range_of_word_.data(); }

  // Returns the `stride` per-topic partial sums of `range`.
  [[nodiscard]] float* get_partial_sums(Index range) const {
    return partial_sums_.data() + range * stride_;
  }

  // Adds all partial sums to `totals` in range order, and resets them to zero.
  void flush_partial_sums(double* totals) const;

 private:
  std::array<WordId, kRangeCount + 1> starts_{};
  std::vector<std::uint8_t> range_of_word_;
  Index stride_;
  Buffer<float> partial_sums_;
};

}  // namespace bplda
