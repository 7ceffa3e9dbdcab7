// The operators and functions of shape rules, each with Python's meaning.
//
// They are pure and total. Where Python would raise, the result is undefined and carries the cause,
// and only a check that needs that result refuses the call. Where an operand is not fully known,
// the result allows for every value that it could have.
#pragma once

#include "opwright/shape/loops.h"

namespace opwright::rule {

// A slice's bounds where they are left out.
constexpr int64_t kEnd = INT64_MAX;
constexpr int64_t kBeforeStart = INT64_MIN;

inline Size FloorDivide(Size a, Size b) { return a / b; }
inline Size Abs(Size a) { return Max(Max(a, -a), 0); }
inline Size Floor(Size a) { return a; }
inline Size Ceil(Size a) { return a; }
inline Size ToInt(Truth a) { return opwright::Choose(a, 1, 0); }

// A value that allows for both.
inline Size Either(Size a, Size b) { return opwright::Choose(Truth::kUnknown, a, b); }
inline Truth Either(Truth a, Truth b) { return a == b ? a : Truth::kUnknown; }

template <class T>
T Either(const T& /*a*/, const T& /*b*/) {
  return T::Any();
}

template <class T>
List<T> Either(const List<T>& a, const List<T>& b) {
  if (!a.known() || a.size() != b.size()) return List<T>::Any();
  return Tabulate(a.size(), [&](int64_t i) { return Either(a[i], b[i]); });
}

// An operand that is costly comes as a function, which is called only if it is needed.
template <class T>
auto Evaluate(const T& operand) {
  if constexpr (std::is_invocable_v<T>) {
    return operand();
  } else {
    return operand;
  }
}

template <class A, class B,
          class = std::enable_if_t<!std::is_integral_v<A> && !std::is_integral_v<B>>>
auto Choose(Truth condition, const A& if_true, const B& if_false) {
  using Result = decltype(Evaluate(if_true));
  if (condition == Truth::kTrue) return Evaluate(if_true);
  if (condition == Truth::kFalse) return Evaluate(if_false);
  if (condition != Truth::kUnknown) return Unsettled<Result>(condition);
  const Result a = Evaluate(if_true);
  const Result b = Evaluate(if_false);
  if (FaultOf(a) != Fault::kNone || FaultOf(b) != Fault::kNone) {
    return FaultOf(a) != Fault::kNone ? b : a;
  }
  return Either(a, b);
}

template <class Later, class = std::enable_if_t<std::is_invocable_v<Later>>>
Truth operator&&(Truth first, const Later& second) {
  return MayBeTrue(first) ? opwright::operator&&(first, second()) : first;
}

template <class Later, class = std::enable_if_t<std::is_invocable_v<Later>>>
Truth operator||(Truth first, const Later& second) {
  return MayBeTrue(!first) ? opwright::operator||(first, second()) : first;
}

template <class T>
Size Len(const List<T>& list) {
  if (list.known()) return list.size();
  return list.fault() != Fault::kNone ? Size::Undefined(list.fault()) : Size();
}

template <class T>
T At(const List<T>& list, Size index) {
  if (!list.known() || index.undefined()) return Unsettled<T>(list, index);
  const int64_t first = std::max(index.min(), -list.size());
  const int64_t last = std::min(index.max(), list.size() - 1);
  if (first > last) return UndefinedAs<T>(Fault::kIndex);
  if (last - first > 2 * kMaxRank) return UnknownAs<T>();
  const auto item = [&](int64_t i) { return list[i < 0 ? i + list.size() : i]; };
  T found = item(first);
  for (int64_t i = first + 1; i <= last; ++i) found = Either(found, item(i));
  return found;
}

// The positions that a slice takes from a list of this size.
List<Size> SlicePositions(int64_t size, Size start, Size stop, Size step);

template <class T>
List<T> Slice(const List<T>& list, Size start, Size stop, Size step = 1) {
  if (!list.known()) return Unsettled<List<T>>(list, start, stop, step);
  return Each(SlicePositions(list.size(), start, stop, step),
              [&](Size i) { return list[i.value()]; });
}

// A view costs nothing until it is looped over, but Python's list() would make every item.
template <class T>
List<T> ListOf(const List<T>& items) {
  return Each(items, [](const T& item) { return item; });
}

template <class T>
List<T> operator+(const List<T>& a, const List<T>& b) {
  if (!a.known() || !b.known()) return Unsettled<List<T>>(a, b);
  return Tabulate(a.size() + b.size(),
                  [&](int64_t i) { return i < a.size() ? a[i] : b[i - a.size()]; });
}

template <class T>
List<T> operator*(const List<T>& list, Size times) {
  const Size size = Len(list) * Max(times, 0);
  if (!size.known()) return Unsettled<List<T>>(size);
  return Tabulate(size.value(), [&](int64_t i) { return list[i % list.size()]; });
}

template <class T>
List<T> operator*(Size times, const List<T>& list) {
  return list * times;
}

List<Size> Range(Size start, Size stop, Size step = 1);
inline List<Size> Range(Size stop) { return Range(0, stop); }

// The enum's own == would compare what is known of two conditions, and not the conditions.
inline Truth Equal(Truth a, Truth b) { return ToInt(a) == ToInt(b); }

template <class T>
Truth Equal(const T& a, const T& b) {
  return a == b;
}

template <class T>
Truth operator==(const List<T>& a, const List<T>& b) {
  if (!a.known() || !b.known()) return Unsettled<Truth>(a, b);
  if (a.size() != b.size()) return Truth::kFalse;
  return All(Range(a.size()), [&](Size i) { return Equal(a[i.value()], b[i.value()]); });
}

template <class T>
Truth operator!=(const List<T>& a, const List<T>& b) {
  return !(a == b);
}

template <class T>
Truth IsIn(const typename List<T>::Item& wanted, const List<T>& items) {
  if (FaultOf(wanted) != Fault::kNone) return Undefined(FaultOf(wanted));
  return Any(items, [&](const T& item) { return Equal(wanted, item); });
}

inline Truth All(const List<Truth>& items) {
  return All(items, [](Truth item) { return item; });
}

inline Truth Any(const List<Truth>& items) {
  return Any(items, [](Truth item) { return item; });
}

// Combines `start` with the items from position `first` on.
template <class T, class Combine>
T Fold(const List<T>& items, int64_t first, T start, const Combine& combine) {
  if (!items.known()) return Unsettled<T>(items, start);
  if (!Spend(items.size())) return T::Undefined(Fault::kTooLong);
  for (int64_t i = first; i < items.size(); ++i) start = combine(start, items[i]);
  return start;
}

template <class T>
T Sum(const List<T>& items, const typename List<T>::Item& start = T(Size(0))) {
  return Fold(items, 0, start, [](const T& a, const T& b) { return a + b; });
}

Size Product(const List<Size>& items);
Real Product(const List<Real>& items);

template <class T>
T Min(const List<T>& items) {
  if (items.size() == 0) return T::Undefined(Fault::kEmpty);
  return Fold(items, 1, At(items, 0), [](const T& a, const T& b) { return Min(a, b); });
}

template <class T>
T Max(const List<T>& items) {
  if (items.size() == 0) return T::Undefined(Fault::kEmpty);
  return Fold(items, 1, At(items, 0), [](const T& a, const T& b) { return Max(a, b); });
}

List<Size> Sorted(const List<Size>& items);
// NaN has no place in an order, so it is a fault.
List<Real> Sorted(const List<Real>& items);

// By NumPy's rule.
List<Size> Broadcast(const List<Size>& a, const List<Size>& b);
List<Size> Broadcast(const List<List<Size>>& shapes);

}  // namespace opwright::rule
