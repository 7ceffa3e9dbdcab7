// One total order for every real dtype, and stable sorting and top-k by it.
//
// NaN comes after infinity, as in NumPy and PyTorch, and -0 equals 0. With `<`, a NaN would make
// std::sort undefined.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "opwright/algorithms/sorting.h"
#include "opwright/base/simd.h"
#include "opwright/kernel/buffer.h"
#include "opwright/kernel/element.h"

namespace opwright {

enum class Order { kAscending, kDescending };

// An integer that compares as `element` does in that order.
template <class T>
int64_t OrderKey(const T& element, Order order = Order::kAscending) {
  const ValueOf<T> value = Load(&element, 0);
  int64_t key = 0;
  if constexpr (std::is_floating_point_v<ValueOf<T>>) {
    using Bits = std::conditional_t<sizeof value == 4, int32_t, int64_t>;
    const auto bits = BitCast<Bits>(value);
    const Bits magnitude = bits & std::numeric_limits<Bits>::max();
    key = bits < 0 ? -magnitude : magnitude;
    key = std::isnan(value) ? std::numeric_limits<Bits>::max() : key;
  } else if constexpr (std::is_same_v<T, uint64_t>) {
    key = static_cast<int64_t>(value ^ (uint64_t{1} << 63));
  } else {
    key = value;  // NOLINT(bugprone-signed-char-misuse)
  }
  return order == Order::kAscending ? key : ~key;
}

namespace internal {

// Moves the `k` least items to the front, and returns the greatest key among them. Of equal keys,
// the lower position is the lesser.
int64_t KeepLeast(Keyed* items, int64_t count, int64_t k);
void SortByKeyAndPosition(Keyed* items, int64_t count);

}  // namespace internal

// The positions of the first `k` values in that order, or of all if there are fewer. Equal values
// keep their order. `values` is a view, a Lane, or anything else with size() and [].
template <class Values>
Buffer<int64_t> FirstInOrder(const Values& values, int64_t k, Order order) {
  const auto count = static_cast<int64_t>(values.size());
  k = std::clamp<int64_t>(k, 0, count);
  Buffer<int64_t> positions(k);
  if (k == 0) return positions;
  // Candidates gather here, and each time that it fills, the best k raise the bar for the rest.
  const Buffer<Keyed> items(std::min(count, (2 * k) + kShortRow));
  int64_t next = 0;
  for (; next < items.size(); ++next) items[next] = {OrderKey(values[next], order), next};
  if (next == count) {
    SortByKey(items.data(), count);
  } else {
    for (int64_t held = items.size();;) {
      const int64_t bar = internal::KeepLeast(items.data(), held, k);
      if (next == count) break;
      for (held = k; next < count && held < items.size(); ++next) {
        const int64_t key = OrderKey(values[next], order);
        if (key < bar) items[held++] = {key, next};
      }
    }
    internal::SortByKeyAndPosition(items.data(), k);
  }
  for (int64_t i = 0; i < k; ++i) positions[i] = items[i].position;
  return positions;
}

// The positions that sort all the values.
template <class Values>
Buffer<int64_t> ArgSort(const Values& values, Order order = Order::kAscending) {
  return FirstInOrder(values, INT64_MAX, order);
}

}  // namespace opwright
