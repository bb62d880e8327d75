#pragma once

#include <cstdint>

#include "core/buffer.h"
#include "simd/prefetch.h"

namespace bplda {

// Returns a random per-process seed, so that hash collisions cannot be precomputed.
std::uint64_t get_hash_seed();

inline std::uint64_t mix_bits(std::uint64_t a, std::uint64_t b) {
  const auto product = static_cast<__uint128_t>(a) * b;
  return static_cast<std::uint64_t>(product) ^ static_cast<std::uint64_t>(product >> 64U);
}

struct Key {
  std::uint64_t low;
  std::uint32_t high;
};

// Maps 12-byte keys to ids by linear probing, at a load factor of at most 1/2. A successful lookup
// usually reads one cache line.
class KeyTable {
 public:
  static constexpr WordId kMissing = -1;

  explicit KeyTable(Index expected_size = 0) {
    while (mask_ < 2 * expected_size) mask_ = 2 * mask_ + 1;
    slots_.reserve(mask_ + 1);
  }

  // Returns the first id under `key` for which `matches(id)` is true, or kMissing.
  template <class Matches>
  [[nodiscard]] WordId find(Key key, const Matches& matches) const {
    return find_slot(key, matches).id_plus_one - 1;
  }
  [[nodiscard]] WordId find(Key key) const {
    return find(key, [](WordId) { return true; });
  }

  void prefetch(Key key) const { prefetch_read(&slots_[compute_home_index(key)]); }

  // As `find`, but inserts `id` and returns kMissing if nothing matches.
  template <class Matches>
  WordId find_or_insert(Key key, WordId id, const Matches& matches) {
    if (2 * (size_ + 1) > mask_) double_capacity();
    Slot& slot = find_slot(key, matches);
    if (slot.id_plus_one != 0) return slot.id_plus_one - 1;
    ++size_;
    slot = {key.low, key.high, id + 1};
    return kMissing;
  }

 private:
  struct Slot {
    std::uint64_t low;
    std::uint32_t high;
    WordId id_plus_one;  // zero if the slot is empty
  };

  [[nodiscard]] Index compute_home_index(Key key) const {
    const std::uint64_t hash = mix_bits(key.low ^ seed_, key.high ^ 0x9E3779B97F4A7C15U);
    return static_cast<Index>(mix_bits(hash, 0xBF58476D1CE4E5B9U) >> 1U) & mask_;
  }

  // Returns the matching slot, or else the empty slot that ends the probe sequence.
  template <class Matches>
  [[nodiscard]] Slot& find_slot(Key key, const Matches& matches) const {
    for (Index index = compute_home_index(key);; index = (index + 1) & mask_) {
      Slot& slot = slots_[index];
      if (slot.id_plus_one == 0) return slot;
      if (((slot.low ^ key.low) | (slot.high ^ key.high)) == 0 && matches(slot.id_plus_one - 1)) {
        return slot;
      }
    }
  }

  void reinsert_slot(const Slot& slot) {
    Index index = compute_home_index({slot.low, slot.high});
    while (slots_[index].id_plus_one != 0) index = (index + 1) & mask_;
    slots_[index] = slot;
  }

  void double_capacity() {
    Buffer<Slot> old_slots(2 * (mask_ + 1));
    std::swap(old_slots, slots_);
    const Index n_old = mask_ + 1;
    mask_ = 2 * mask_ + 1;
    for (Index i = 0; i < n_old; ++i) {
      if (old_slots[i].id_plus_one != 0) reinsert_slot(old_slots[i]);
    }
  }

  Buffer<Slot> slots_;
  Index mask_ = 63;
  Index size_ = 0;
  std::uint64_t seed_ = get_hash_seed();
};

}  // namespace bplda
