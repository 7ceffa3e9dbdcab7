// Binary search over indices, for sorted keys that are computed or strided.
#pragma once

#include <cstdint>

namespace opwright {

// The first index in [low, high) whose key is at least `wanted`, or `high` if there is none.
template <class KeyAt>
inline int64_t LowerBound(int64_t low, int64_t high, int64_t wanted, const KeyAt& key_at) {
  while (low < high) {
    const int64_t middle = low + ((high - low) / 2);
    if (key_at(middle) < wanted) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

}  // namespace opwright
