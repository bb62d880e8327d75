#pragma once

#include <cmath>
#include <cstdint>
#include <functional>
#include <type_traits>

#include "core/errors.h"
#include "core/source.h"
#include "core/word_counter.h"
#include "simd/prefetch.h"

namespace bplda {

constexpr double kMaxCount = 1e12;

// A view on a caller's CSR matrix, validated row by row in `read`. Within a row, word ids may be
// unsorted and may repeat.
template <class Id, class Count>
class SparseRows final : public Source {
 public:
  SparseRows(const std::int64_t* offsets, Index size, const Id* words, const Count* counts,
             Index n_entries, Index n_words)
      : Source(size, n_words),
        offsets_(offsets),
        words_(words),
        counts_(counts),
        n_entries_(n_entries) {}

  [[nodiscard]] Document read(Index row) const override {
    const Index first = offsets_[row];
    if (first < 0 || offsets_[row + 1] < first || offsets_[row + 1] > n_entries_) {
      throw_row_error(row, "its offsets into the sparse matrix are out of order or out of range");
    }
    const Index length = offsets_[row + 1] - first;
    prefetch_entries(first, length);
    WordCounter& counter = get_thread_word_counter();
    counter.reset(n_words(), length);
    if (length <= n_words() && are_words_sorted(words_ + first, length)) {
      const Document document{convert_values(words_ + first, length, counter.words.data()),
                              convert_values(counts_ + first, length, counter.counts.data()),
                              length};
      if (are_counts_valid(document.counts, length)) return document;
    }
    for (Index i = first; i < first + length; ++i) check_entry(row, words_[i], counts_[i]);
    for (Index i = first; i < first + length; ++i) {
      if (static_cast<float>(counts_[i]) > 0) {
        counter.add_word(static_cast<WordId>(words_[i]), static_cast<double>(counts_[i]));
      }
    }
    return counter.extract_document();
  }

  [[nodiscard]] bool owns_array(const void* array) const override {
    const auto contains = [&](const auto* start) {
      const std::less<const void*> is_less;
      return !is_less(array, start) && is_less(array, start + n_entries_);
    };
    return contains(words_) || contains(counts_);
  }

 private:
  // Reads pause while a row is scored, so the hardware prefetcher does not detect the stream.
  void prefetch_entries(Index first, Index length) const {
    constexpr Index kPrefetchDistance = 512;
    const Index end =
        std::min(first + std::min(length, kPrefetchDistance) + kPrefetchDistance, n_entries_);
    for (Index i = first + kPrefetchDistance; i < end; i += 8) {
      prefetch_read(words_ + i);
      prefetch_read(counts_ + i);
    }
  }

  // Fast path for a row with sorted words and positive counts. These loops vectorize.
  [[nodiscard]] bool are_words_sorted(const Id* words, Index length) const {
    int violations =
        static_cast<int>(length > 0 && (words[0] < 0 || words[length - 1] >= n_words()));
    for (Index i = 1; i < length; ++i) violations |= static_cast<int>(words[i] <= words[i - 1]);
    return violations == 0;
  }

  static bool are_counts_valid(const float* counts, Index length) {
    int violations = 0;
    for (Index i = 0; i < length; ++i) {
      violations |= static_cast<int>(!(counts[i] > 0)) |
                    static_cast<int>(counts[i] > static_cast<float>(kMaxCount));
    }
    return violations == 0;
  }

  // Returns `values` if they have the kernel's type, or else a converted copy in `buffer`.
  template <class From, class To>
  static const To* convert_values(const From* values, [[maybe_unused]] Index length,
                                  [[maybe_unused]] To* buffer) {
    if constexpr (std::is_same_v<From, To>) {
      return values;
    } else {
      if constexpr (std::is_same_v<From, std::int64_t> && std::is_same_v<To, float>) {
        // Every x86-64 CPU has a vector conversion from int32; few have one from int64.
        std::int64_t bits = 0;
        for (Index i = 0; i < length; ++i) {
          bits |= values[i];
          buffer[i] = static_cast<float>(static_cast<std::int32_t>(values[i]));
        }
        if (bits >= 0 && bits <= INT32_MAX) return buffer;
      }
      for (Index i = 0; i < length; ++i) buffer[i] = static_cast<To>(values[i]);
      return buffer;
    }
  }

  void check_entry(Index row, Id word, Count count) const {
    const auto value = static_cast<double>(count);
    if (word < 0 || word >= n_words()) {
      throw_row_error(row, "word id ", word, " is outside the vocabulary of ", n_words(), " words");
    }
    if (std::isnan(value)) throw_row_error(row, "the count in column ", word, " is NaN");
    if (std::isinf(value)) throw_row_error(row, "the count in column ", word, " is infinity");
    if (value < 0)
      throw_row_error(row, "Negative values in data: column ", word, " has the count ", value);
    if (value > kMaxCount) {
      throw_row_error(row, "the count ", value, " in column ", word, " is above the limit of ",
                      kMaxCount);
    }
  }

  template <class... Parts>
  [[noreturn]] static void throw_row_error(Index row, const Parts&... parts) {
    throw_invalid_argument("Row ", row, ": ", parts...);
  }

  const std::int64_t* offsets_;
  const Id* words_;
  const Count* counts_;
  Index n_entries_;
};

}  // namespace bplda
