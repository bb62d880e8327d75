#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <memory>
#include <new>

#include "kernel/types.h"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace bplda {

// A zero-initialized, cache-line aligned array. Pages that are never accessed are never committed.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(Index size) { reserve(size); }

  // For memory that the caller overwrites immediately.
  static Buffer allocate_uninitialized(Index size) {
    Buffer buffer;
    buffer.allocate(size, false);
    return buffer;
  }

  // Ensures capacity for `size` elements. Reallocation discards the contents.
  T* reserve(Index size) {
    if (size > capacity_ || !memory_) allocate(std::max(size, capacity_ + capacity_ / 2));
    return data_;
  }

  // Ensures capacity for `size` elements. Reallocation preserves the first `n_preserved`.
  T* extend(Index n_preserved, Index size) {
    if (size > capacity_ || !memory_) {
      Buffer larger(std::max(size, 2 * capacity_));
      std::copy_n(data_, n_preserved, larger.data_);
      *this = std::move(larger);
    }
    return data_;
  }

  [[nodiscard]] T* data() const { return data_; }
  [[nodiscard]] Index capacity() const { return capacity_; }
  T& operator[](Index i) const { return data_[i]; }

 private:
  static constexpr std::size_t kCacheLineBytes = 64;
  static constexpr std::size_t kHugePageBytes = std::size_t{1} << 21U;

  void allocate(Index size, bool should_zero = true) {
    memory_.reset();
    capacity_ = 0;
    const std::size_t used_bytes = static_cast<std::size_t>(size) * sizeof(T) + kCacheLineBytes;
    const std::size_t alignment = used_bytes >= kHugePageBytes ? kHugePageBytes : kCacheLineBytes;
    std::size_t allocated_bytes = used_bytes + alignment;
    memory_.reset(should_zero ? std::calloc(allocated_bytes, 1) : std::malloc(allocated_bytes));
    if (!memory_) throw std::bad_alloc();
    void* start = memory_.get();
    data_ = static_cast<T*>(std::align(alignment, used_bytes, start, allocated_bytes));
    capacity_ = size;
#ifdef __linux__
    if (alignment == kHugePageBytes)
      madvise(data_, used_bytes, MADV_HUGEPAGE);  // far fewer page faults
#endif
  }

  struct Free {
    void operator()(void* memory) const { std::free(memory); }
  };
  std::unique_ptr<void, Free> memory_;
  T* data_ = nullptr;
  Index capacity_ = 0;
};

}  // namespace bplda
