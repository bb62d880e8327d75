// Cache line prefetches.
//
// GCC treats a function that only prefetches as free of side effects, and deletes the calls to it.
// The empty asm statement prevents that. Both are always inlined, so each instruction set has its
// own copy.
#pragma once

namespace bplda {

[[gnu::always_inline]] inline void prefetch_read(const void* address) {
  __builtin_prefetch(address);
  __asm__ volatile("");
}

[[gnu::always_inline]] inline void prefetch_write(const void* address) {
  __builtin_prefetch(address, 1);
  __asm__ volatile("");
}

}  // namespace bplda
