// A set operation on one pair of rows of integers.
#pragma once

#include <cstring>

#include "opwright/algorithms/sorting.h"
#include "sets/common/operation.h"

namespace opwright::sets {

// Each function writes the result ascending to `out`, and returns its end. `out` has room for both
// rows.
template <class T>
[[gnu::noinline]] T* CombineLong(Operation operation, Row<T> a, Row<T> b, T* out);

// Short rows are compared as int32 where their values allow it, which doubles the lanes. That wins
// 1.5x on rows of 32 ids.
template <class T>
inline bool FitsInt32(const T* values, int64_t count) {
  uint64_t excess = 0;
  for (int64_t i = 0; sizeof(T) > 4 && i < count; ++i) {
    excess |= static_cast<uint64_t>(values[i]) - INT32_MIN;
  }
  return excess <= UINT32_MAX;
}

template <class T>
using WideKey = std::conditional_t<sizeof(T) == 8, int64_t, int32_t>;

template <int kPadded, class Key, class T>
inline void LoadPadded(Row<T> row, Key* keys) {
  if (row.limit - row.values >= kPadded) {
    // NOLINTNEXTLINE(bugprone-signed-char-misuse)
    for (int i = 0; i < kPadded; ++i) keys[i] = static_cast<Key>(row.values[i]);
  } else {
    std::fill_n(keys, kPadded, 0);
    std::copy_n(row.values, row.size, keys);
  }
}

// Ranks all pairs, with no branch, which wins 6x over sorting and merging on rows of 16.
// Only a union takes values from `b`; the others just look for those of `a` in it. A value's rank
// names it, so the result is a set of ranks in one word.
template <int kPadded, class Key, class T>
inline T* CombineShort(Operation operation, Row<T> a, Row<T> b, T* out) {
  using Ranks = std::conditional_t<kPadded <= 32, uint32_t, uint64_t>;
  alignas(64) Key keys[2 * kPadded];
  alignas(64) Key ranks[kPadded];
  alignas(64) Key matches[kPadded] = {};
  auto count = static_cast<int>(a.size);
  LoadPadded<kPadded>(a, keys);
  if (b.size > 0 && operation.only_b != 0) {
    LoadPadded<kPadded>(b, keys + count);
    count += static_cast<int>(b.size);
  } else if (b.size > 0) {
    Tally<kPadded>(b.values, b.size, keys, matches,
                   [](Key value, Key key) { return value == key; });
  }
  Rank<kPadded>(keys, count, ranks);

  const Key keeps_missing = operation.only_a & 1;
  Ranks kept = 0;
  OPWRIGHT_KEEP_LOOP
  for (int i = 0; i < kPadded; ++i) {
    kept |= static_cast<Ranks>(((matches[i] != 0 ? 1 : 0) ^ keeps_missing) & (i < count ? 1 : 0))
            << static_cast<Ranks>(ranks[i]);
  }
  if (operation.counts_only) return out + __builtin_popcountll(kept);
  alignas(64) Key by_rank[kPadded] = {};
  for (int i = 0; i < count; ++i) {
    by_rank[ranks[i]] = keys[i];
    asm("");  // Keeps the loop scalar: a vector scatter is several times slower.
  }
  // Every rank is visited, since the end of a loop over the kept ones would be mispredicted.
  for (int rank = 0; rank < count; ++rank, kept >>= 1) {
    *out = static_cast<T>(by_rank[rank]);
    out += kept & 1;
  }
  return out;
}

// Call it inside Vectorized. Key must hold every value of the rows.
template <class Key, class T>
inline T* CombineIntegers(Operation operation, Row<T> a, Row<T> b, T* out) {
  if (!operation.MayKeepAny(a.size, b.size)) return out;
  if (operation.only_a == 0 && (operation.only_b != 0 || b.size < a.size)) {
    std::swap(a, b);
    operation = operation.Swapped();
  }
  const int64_t ranked = a.size + (operation.only_b != 0 ? b.size : 0);
  if (ranked > kShortRow || b.size > 4 * kShortRow) return CombineLong(operation, a, b, out);
  return WithPadding(
      ranked, [=](auto padded) { return CombineShort<padded(), Key>(operation, a, b, out); });
}

}  // namespace opwright::sets
