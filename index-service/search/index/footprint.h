#pragma once

#include <cstddef>

namespace remora::search {

// The bytes that a vector or a flat hash table has allocated, apart from what its elements own.
template <typename Container>
size_t Footprint(const Container& container) {
  return container.capacity() * sizeof(typename Container::value_type);
}

}  // namespace remora::search
