#pragma once

#include "kernel/types.h"

namespace bplda {

// A sequence of documents as word counts: a sparse matrix, texts, or a stored corpus.
class Source {
 public:
  Source(Index size, Index n_words) : size_(size), n_words_(n_words) {}
  virtual ~Source() = default;

  // Thread-safe. The result is valid until this thread's next `read` of any source. Throws
  // std::invalid_argument if the row is malformed.
  [[nodiscard]] virtual Document read(Index row) const = 0;

  // Whether `array`, returned by `read`, is the source's own memory and so has the source's
  // lifetime.
  [[nodiscard]] virtual bool owns_array(const void* /*array*/) const { return false; }

  [[nodiscard]] Index size() const { return size_; }
  [[nodiscard]] Index n_words() const { return n_words_; }

  // Returns the number of rows per `parallel_for` chunk.
  [[nodiscard]] Index get_grain_size(Index n_threads) const {
    const Index n_rows = size_ / (8 * n_threads);
    return n_rows < 1 ? 1 : (n_rows > 64 ? 64 : n_rows);
  }

 private:
  Index size_;
  Index n_words_;
};

}  // namespace bplda
