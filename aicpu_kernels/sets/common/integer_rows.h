// A set operation on one pair of rows of integers.
#pragma once

#include <cstring>

#include "opwright/algorithms/sorting.h"
#include "sets/common/operation.h"

namespace opwright::sets {

// Each function writes the result ascending to `out`, and returns its end.
template <class T>
[[gnu::noinline]] T* CombineLong(Operation operation, Row<T> a, Row<T> b, T* out);

template <int kPadded, class Key, class T>
inline void LoadPadded(Row<T> row, Key* keys) {
  if (row.limit - row.values >= kPadded) {
    for (int i = 0; i < kPadded; ++i)
      keys[i] = row.values[i];  // NOLINT(bugprone-signed-char-misuse)
  } else {
    std::fill_n(keys, kPadded, 0);
    std::copy_n(row.values, row.size, keys);
  }
}

// A value's rank among both rows names it, so each row becomes a 64-bit set of ranks.
template <int kPadded, class T>
inline T* CombineShort(Operation operation, Row<T> a, Row<T> b, T* out) {
  using Key = std::conditional_t<sizeof(T) == 8, int64_t, int32_t>;
  alignas(64) Key keys[2 * kPadded];
  alignas(64) Key ranks[kPadded];
  LoadPadded<kPadded>(a, keys);
  if (b.size > 0) LoadPadded<kPadded>(b, keys + a.size);
  const auto count = static_cast<int>(a.size + b.size);
  Rank<kPadded>(keys, count, ranks);

  Key by_rank[kPadded];
  const auto place = [&](int begin, int end) {
    uint64_t members = 0;
    for (int i = begin; i < end; ++i) {
      by_rank[ranks[i]] = keys[i];
      members |= uint64_t{1} << ranks[i];
    }
    return members;
  };
  const uint64_t in_a = place(0, static_cast<int>(a.size));
  const uint64_t in_b = place(static_cast<int>(a.size), count);
  for (uint64_t kept = operation.Keep(in_a, in_b); kept != 0; kept &= kept - 1) {
    *out++ = static_cast<T>(by_rank[__builtin_ctzll(kept)]);
  }
  return out;
}

// Call it inside Vectorized.
template <class T>
inline T* Combine(Operation operation, Row<T> a, Row<T> b, T* out) {
  if (!operation.MayKeepAny(a.size, b.size)) return out;
  if (a.size + b.size > kShortRow) return CombineLong(operation, a, b, out);
  return WithPadding(a.size + b.size,
                     [=](auto padded) { return CombineShort<padded()>(operation, a, b, out); });
}

}  // namespace opwright::sets
