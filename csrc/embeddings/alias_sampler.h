#pragma once

#include <cstdint>
#include <vector>

#include "kernel/types.h"

namespace bplda {

// Maps the high 32 bits of `random` to [0, n).
constexpr std::uint32_t reduce_to_range(std::uint64_t random, std::uint64_t n) {
  return static_cast<std::uint32_t>((random >> 32U) * n >> 32U);
}

// Samples words in proportion to their weights in O(1), by Walker's alias method.
class AliasSampler {
 public:
  void clear();
  void add_word(WordId word, double weight);  // requires weight > 0
  void build_table();

  [[nodiscard]] double total_weight() const { return total_weight_; }

  // Requires at least one `add_word`, followed by `build_table`.
  [[nodiscard]] WordId sample_word(std::uint64_t random) const {
    const Cell& cell = cells_[reduce_to_range(random, cells_.size())];
    return cell.words[static_cast<std::uint32_t>(random) < cell.threshold ? 0 : 1];
  }

 private:
  struct Cell {
    std::uint32_t threshold;
    WordId words[2];
  };

  std::vector<Cell> cells_;
  std::vector<double> weights_;
  double total_weight_ = 0;
};

}  // namespace bplda
