#include "text/word_list.h"

#include <algorithm>
#include <random>
#include <stdexcept>

#include "core/errors.h"

namespace bplda {

std::uint64_t get_hash_seed() {
  static const std::uint64_t seed = [] {
    std::random_device device;
    return std::uint64_t{device()} << 32U | device();
  }();
  return seed;
}

WordList::WordList(const char* bytes, Index n_bytes, const std::int64_t* offsets, Index n) {
  if (n < 0 || n > INT32_MAX || offsets[0] != 0 || offsets[n] != n_bytes ||
      !std::is_sorted(offsets, offsets + n + 1)) {
    throw_invalid_argument("the vocabulary's offsets are inconsistent: expected ", n + 1,
                           " sorted values from 0 to ", n_bytes);
  }
  std::copy_n(bytes, n_bytes, bytes_.reserve(n_bytes + 16));
  offsets_.assign(offsets, offsets + n + 1);
}

WordList::WordList(const WordList& first, const WordList& second) {
  const Index n_used_bytes = first.offsets_.back();
  std::copy_n(first.bytes(), n_used_bytes,
              bytes_.reserve(n_used_bytes + second.offsets_.back() + 16));
  offsets_.reserve(first.size() + second.size() + 1);
  offsets_.assign(first.offsets_.begin(), first.offsets_.end());
  for (Index id = 0; id < second.size(); ++id) add_word(second[id]);
}

WordId WordList::add_word(std::string_view word) {
  constexpr Index kMaxWords = Index{1} << 30;
  if (size() == kMaxWords)
    throw std::length_error("The number of distinct words exceeds " + std::to_string(kMaxWords) +
                            ".");
  const Index n_used_bytes = offsets_.back();
  const auto length = static_cast<Index>(word.size());
  std::copy(word.begin(), word.end(),
            bytes_.extend(n_used_bytes, n_used_bytes + length + 16) + n_used_bytes);
  offsets_.push_back(n_used_bytes + length);
  return static_cast<WordId>(size() - 1);
}

Key make_long_word_key(std::string_view word) {
  std::uint64_t hash = get_hash_seed() ^ word.size();
  for (std::size_t offset = 0; offset < word.size(); offset += 8) {
    std::uint64_t chunk = 0;
    std::memcpy(&chunk, word.data() + std::min(offset, word.size() - 8), 8);
    hash = mix_bits(hash ^ chunk, 0x9E3779B97F4A7C15U);
  }
  return {hash, UINT32_MAX};  // distinct from inline keys: UTF-8 has no byte 0xFF
}

}  // namespace bplda
