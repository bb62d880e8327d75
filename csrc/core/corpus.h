#pragma once

#include <cstdint>
#include <vector>

#include "core/buffer.h"
#include "core/parallel.h"
#include "core/source.h"
#include "simd/prefetch.h"

namespace bplda {

// Validated documents, stored in the kernel's format for repeated reads.
class Corpus final : public Source {
 public:
  // Arrays that `source` already owns in that format are not copied, and must outlive the corpus.
  // Costs O(nonzero entries).
  Corpus(const Source& source, const Workers& workers);

  // A view on `rows` of `parent`, which must outlive it. The rows must be in range.
  Corpus(const Corpus& parent, const std::int64_t* rows, Index n_rows);

  [[nodiscard]] Document read(Index row) const override { return documents_[row]; }
  const Document& operator[](Index row) const { return documents_[row]; }

  // Writes the rows in CSR format, given their `size() + 1` offsets.
  template <class Count>
  void copy_to(const std::int64_t* offsets, WordId* words, Count* counts,
               const Workers& workers) const {
    parallel_for(size(), get_grain_size(workers.n_threads), workers,
                 [&](Index, Index first, Index end) {
                   for (Index row = first; row < end; ++row) {
                     const Document& document = documents_[row];
                     std::copy_n(document.words, document.length, words + offsets[row]);
                     std::copy_n(document.counts, document.length, counts + offsets[row]);
                   }
                 });
  }

 private:
  // Allocates one slab at a time, so stored arrays never move.
  template <class T>
  struct SlabAllocator {
    std::vector<Buffer<T>> slabs;
    Index n_used = 0;
    const T* store_copy(const T* values, Index length);
  };

  // Aligned to avoid false sharing.
  struct alignas(64) ThreadStorage {
    SlabAllocator<WordId> words;
    SlabAllocator<float> counts;
  };

  Buffer<Document> documents_;
  std::vector<ThreadStorage> storage_;
};

// Prefetches the first entries of `document`. Training reads documents in random order.
inline void prefetch_document(const Document& document) {
  constexpr Index kMaxEntries = 256;
  for (Index i = 0; i < document.length && i < kMaxEntries; i += kPadding) {
    prefetch_read(document.words + i);
    prefetch_read(document.counts + i);
  }
}

}  // namespace bplda
