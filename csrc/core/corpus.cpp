#include "core/corpus.h"

namespace bplda {

template <class T>
const T* Corpus::SlabAllocator<T>::store_copy(const T* values, Index length) {
  constexpr Index kFirstSlabSize = Index{1} << 14;
  constexpr Index kSlabSize = (Index{1} << 20) - kPadding;  // two huge pages, with Buffer's margin
  if (slabs.empty() || n_used + length > slabs.back().capacity()) {
    slabs.emplace_back(std::max(length, slabs.empty() ? kFirstSlabSize : kSlabSize));
    n_used = 0;
  }
  T* copy = slabs.back().data() + n_used;
  std::copy_n(values, length, copy);
  n_used += length;
  return copy;
}

Corpus::Corpus(const Source& source, const Workers& workers)
    : Source(source.size(), source.n_words()), documents_(size()), storage_(workers.n_threads) {
  const auto store_rows = [&](Index thread, Index first, Index end) {
    for (Index row = first; row < end; ++row) {
      auto [words, counts, length] = source.read(row);
      if (!source.owns_array(words)) words = storage_[thread].words.store_copy(words, length);
      if (!source.owns_array(counts)) counts = storage_[thread].counts.store_copy(counts, length);
      documents_[row] = {words, counts, length};
    }
  };
  parallel_for(size(), get_grain_size(workers.n_threads), workers, store_rows);
}

Corpus::Corpus(const Corpus& parent, const std::int64_t* rows, Index n_rows)
    : Source(n_rows, parent.n_words()), documents_(n_rows) {
  for (Index i = 0; i < n_rows; ++i) documents_[i] = parent[rows[i]];
}

}  // namespace bplda
