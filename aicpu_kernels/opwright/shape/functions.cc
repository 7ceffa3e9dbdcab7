#include "opwright/shape/functions.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "opwright/base/status.h"

namespace opwright::rule {
namespace {

__extension__ using Wide = __int128;

// The k-th least item lies between the k-th least of the lower ends and that of the upper ends.
template <class T>
List<T> SortedByEnds(const List<T>& items) {
  std::vector<decltype(T().min())> lows;
  std::vector<decltype(T().min())> highs;
  for (int64_t i = 0; i < items.size(); ++i) {
    lows.push_back(items[i].min());
    highs.push_back(items[i].max());
  }
  std::sort(lows.begin(), lows.end());
  std::sort(highs.begin(), highs.end());
  return Tabulate(items.size(), [&](int64_t i) { return T(lows[i], highs[i]); });
}

}  // namespace

List<Size> Range(Size start, Size stop, Size step) {
  if (step.known() && step.value() == 0) return List<Size>::Undefined(Fault::kZeroStep);
  if (!start.known() || !stop.known() || !step.known()) {
    return Unsettled<List<Size>>(start, stop, step);
  }
  const Wide distance = (Wide{stop.value()} - start.value()) * (step.value() < 0 ? -1 : 1);
  const Wide stride = step.value() < 0 ? -Wide{step.value()} : step.value();
  Wide size = std::max<Wide>(distance, 0);
  if (stride > 1) size = (size + stride - 1) / stride;
  if (size > INT64_MAX) return List<Size>::Undefined(Fault::kOverflow);
  const auto load = [](const Source& source, int64_t index) -> Size {
    return static_cast<int64_t>(source.first + (Wide{source.step} * index));
  };
  return {load, Source{nullptr, start.value(), step.value()}, static_cast<int64_t>(size)};
}

List<Size> SlicePositions(int64_t size, Size start, Size stop, Size step) {
  if (!step.known()) return Unsettled<List<Size>>(start, stop, step);
  const int64_t before = step.value() < 0 ? -1 : 0;
  const auto position = [&](Size index) {
    if (index.undefined() || (index.min() < 0 && index.max() >= 0)) return Unsettled<Size>(index);
    return Min(Max(index.max() < 0 ? index + size : index, before), size + before);
  };
  return Range(position(start), position(stop), step);
}

Size Product(const List<Size>& items) {
  // Zero wins even over factors whose product has overflowed.
  bool has_zero = false;
  const Size product = Fold(items, 0, Size(1), [&](Size so_far, Size item) {
    has_zero |= item.known() && item.value() == 0;
    return so_far * item;
  });
  if (!product.undefined() || !items.known()) return product;
  if (has_zero) return 0;
  const Truth may_be_zero = IsIn(0, items);
  return may_be_zero == Truth::kUnknown ? Size(0) : product;
}

Real Product(const List<Real>& items) {
  return Fold(items, 0, Real(1.0), [](const Real& a, const Real& b) { return a * b; });
}

List<Size> Sorted(const List<Size>& items) {
  // A copy, since another thread may be changing an input's elements.
  const List<Size> copy = ListOf(items);
  return copy.known() ? SortedByEnds(copy) : copy;
}

List<Real> Sorted(const List<Real>& items) {
  List<Real> copy = ListOf(items);
  if (!copy.known()) return copy;
  for (int64_t i = 0; i < copy.size(); ++i) {
    if (!copy[i].has_range()) return Each(copy, [](const Real& /*item*/) { return Real::Any(); });
    if (std::isnan(copy[i].min())) return List<Real>::Undefined(Fault::kNotFinite);
  }
  return SortedByEnds(copy);
}

List<Size> Broadcast(const List<Size>& a, const List<Size>& b) {
  if (!a.known() || !b.known()) return Unsettled<List<Size>>(a, b);
  const int64_t rank = std::max(a.size(), b.size());
  return Tabulate(rank, [&](int64_t axis) {
    const int64_t back = rank - axis;
    const Size x = back <= a.size() ? a[a.size() - back] : Size(1);
    const Size y = back <= b.size() ? b[b.size() - back] : Size(1);
    if (x.known() && y.known() && (x.value() == y.value() || y.value() == 1)) return x;
    if (x.undefined() || y.undefined()) return Unsettled<Size>(x, y);
    if ((x == y || x == 1 || y == 1) == Truth::kFalse) {
      NoteMismatch(Join({"shapes ", Show(a), " and ", Show(b), " do not broadcast: ", Show(x),
                         " differs from ", Show(y), " and neither is 1"}));
      return Size::Undefined(Fault::kNoBroadcast);
    }
    return (y == 1) == Truth::kFalse ? y : opwright::Choose(x == 1, y, x);
  });
}

List<Size> Broadcast(const List<List<Size>>& shapes) {
  return Fold(shapes, 0, List<Size>(),
              [](const List<Size>& a, const List<Size>& b) { return Broadcast(a, b); });
}

}  // namespace opwright::rule
