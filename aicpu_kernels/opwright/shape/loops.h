// Comprehensions in shape rules, and the tuples that they loop over.
#pragma once

#include <algorithm>
#include <tuple>

#include "opwright/shape/values.h"

namespace opwright::rule {

template <class... Members>
using Tuple = Maybe<std::tuple<Members...>>;

template <class Function, class T>
using ResultOf = std::invoke_result_t<Function, T>;

// What an operation on these lists gives if one has no known length: its fault, or else "unknown".
template <class Result, class... Lists>
Result Unsettled(const Lists&... lists) {
  for (const Fault fault : {FaultOf(lists)...}) {
    if (fault != Fault::kNone) return UndefinedAs<Result>(fault);
  }
  return UnknownAs<Result>();
}

// [item_at(i) for i in range(size)]
template <class ItemAt>
auto Tabulate(int64_t size, const ItemAt& item_at) {
  using Result = List<ResultOf<ItemAt, int64_t>>;
  if (!Spend(size)) return Result::Undefined(Fault::kTooLong);
  Result list;
  for (int64_t i = 0; i < size && list.known(); ++i) list.Append(item_at(i));
  return list;
}

template <class T, class Make>
List<ResultOf<Make, T>> Each(const List<T>& items, const Make& make) {
  if (!items.known()) return Unsettled<List<ResultOf<Make, T>>>(items);
  return Tabulate(items.size(), [&](int64_t i) { return make(items[i]); });
}

template <class T, class Keep, class Make>
List<ResultOf<Make, T>> Each(const List<T>& items, const Keep& keep, const Make& make) {
  using Result = List<ResultOf<Make, T>>;
  if (!items.known()) return Unsettled<Result>(items);
  if (!Spend(items.size())) return Result::Undefined(Fault::kTooLong);
  Result list;
  for (int64_t i = 0; i < items.size() && list.known(); ++i) {
    const Truth kept = keep(items[i]);
    if (kept == Truth::kTrue) list.Append(make(items[i]));
    if (kept != Truth::kTrue && kept != Truth::kFalse) return Unsettled<Result>(kept);
  }
  return list;
}

template <class T>
List<T> Flatten(const List<List<T>>& lists) {
  if (!lists.known()) return Unsettled<List<T>>(lists);
  List<T> flat;
  for (int64_t k = 0; k < lists.size(); ++k) {
    const List<T> part = lists[k];
    if (!part.known()) return Unsettled<List<T>>(part);
    if (!Spend(part.size() + 1)) return List<T>::Undefined(Fault::kTooLong);
    for (int64_t i = 0; i < part.size(); ++i) flat.Append(part[i]);
  }
  return flat;
}

// Stops at the first item that settles it, so later ones cannot fail.
template <class T, class Test>
Truth All(const List<T>& items, const Test& test) {
  if (!items.known()) return Unsettled<Truth>(items);
  Truth found = Truth::kTrue;
  for (int64_t i = 0; i < items.size() && MayBeTrue(found); ++i) {
    found = found && (Spend(1) ? test(items[i]) : Undefined(Fault::kTooLong));
  }
  return found;
}

template <class T, class Test>
Truth Any(const List<T>& items, const Test& test) {
  return !All(items, [&](const T& item) { return !test(item); });
}

template <class... Ts>
List<Tuple<Ts...>> Zip(const List<Ts>&... lists) {
  if (!(lists.known() && ...)) return Unsettled<List<Tuple<Ts...>>>(lists...);
  return Tabulate(std::min({lists.size()...}),
                  [&](int64_t i) { return Tuple<Ts...>(std::tuple<Ts...>(lists[i]...)); });
}

template <class T>
List<Tuple<Size, T>> Enumerate(const List<T>& items, Size start = 0) {
  if (!items.known() || start.undefined()) return Unsettled<List<Tuple<Size, T>>>(items, start);
  return Tabulate(items.size(), [&](int64_t i) {
    return Tuple<Size, T>(std::tuple<Size, T>(start + i, items[i]));
  });
}

// Makes a function of several names take a tuple, as `for a, b in ...` does.
template <class Function>
auto Unpacked(Function function) {
  return [function](const auto& tuple) {
    using Result = decltype(std::apply(function, tuple.value()));
    return tuple.known() ? std::apply(function, tuple.value()) : Unsettled<Result>(tuple);
  };
}

template <size_t kIndex, class... Members>
auto Member(const Tuple<Members...>& tuple) {
  using Result = std::tuple_element_t<kIndex, std::tuple<Members...>>;
  return tuple.known() ? std::get<kIndex>(tuple.value()) : Unsettled<Result>(tuple);
}

}  // namespace opwright::rule
