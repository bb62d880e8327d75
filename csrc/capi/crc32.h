#pragma once

#include <cstddef>
#include <cstdint>

namespace bplda::capi {

// Returns `crc` extended by the `size` bytes at `data`; the initial `crc` is zero. Equals zlib's
// crc32, which libbplda does not link. Costs one table lookup per byte.
std::uint32_t update_crc32(std::uint32_t crc, const void* data, std::size_t size);

}  // namespace bplda::capi
