// Sums, reductions and scatters whose results do not depend on how the work is split.
#pragma once

#include <algorithm>
#include <cstdint>

#include "opwright/kernel/buffer.h"
#include "opwright/kernel/element.h"
#include "opwright/kernel/parallel.h"

namespace opwright {

// A running sum of T. Float16 and BFloat16 add up in float, and integers wrap around.
template <class T>
class Accumulator {
 public:
  Accumulator& operator+=(const T& element) { return Add(Load(&element, 0)); }
  Accumulator& operator+=(Accumulator other) { return Add(other.sum_); }
  // For a term that was computed in the wide type.
  Accumulator& Add(ValueOf<T> term) {
    sum_ = static_cast<ValueOf<T>>(Wrapping(sum_) + Wrapping(term));
    return *this;
  }

  ValueOf<T> wide() const { return sum_; }
  T rounded() const { return static_cast<T>(sum_); }

 private:
  ValueOf<T> sum_{};
};

// Combines reduce(begin, end) of each block of [0, total), first to last, starting from `start`.
// Blocks have `block` elements on any number of cores, so floats round in the same way.
template <class Value, class Reduce, class Combine>
Value ParallelReduce(int64_t total, int64_t block, Value start, const Reduce& reduce,
                     const Combine& combine) {
  block = std::max<int64_t>(block, 1);
  if (total <= block) return total > 0 ? combine(start, reduce(int64_t{0}, total)) : start;
  const Buffer<Value> parts(((total - 1) / block) + 1, start);
  ParallelFor(parts.size(), 1, [&](int64_t begin, int64_t end) {
    for (int64_t k = begin; k < end; ++k) {
      parts[k] = reduce(k * block, (k * block) + std::min(block, total - (k * block)));
    }
  });
  for (const Value& part : parts) start = combine(start, part);
  return start;
}

namespace internal {

// Updates, grouped by the stripe of targets that they go to, and in their own order within each.
struct Stripes {
  Stripes(const Buffer<int64_t>& targets, int64_t target_count, int64_t wanted);

  Buffer<int64_t> starts;
  Buffer<int64_t> updates;
};

[[noreturn]] void RefuseTarget(int64_t update, int64_t target, int64_t target_count);

}  // namespace internal

// Calls update(i, target_of(i)) for each i in [0, count). Calls with one target run in the order of
// i and never at once, so they need no lock. `grain` is the least number of updates that is worth
// another core. A target outside [0, target_count) ends the launch with an error.
template <class TargetOf, class Update>
void ParallelScatter(int64_t count, int64_t target_count, int64_t grain, const TargetOf& target_of,
                     const Update& update) {
  const auto checked_target = [&](int64_t i) {
    const auto target = static_cast<int64_t>(target_of(i));
    if (target < 0 || target >= target_count) internal::RefuseTarget(i, target, target_count);
    return target;
  };
  // Grouping costs about as much as a small update, so it pays only for larger ones.
  constexpr int64_t kSmallUpdates = 1024;
  if (count <= grain || grain >= kSmallUpdates) {
    for (int64_t i = 0; i < count; ++i) update(i, checked_target(i));
    return;
  }
  const Buffer<int64_t> targets(count);
  for (int64_t i = 0; i < count; ++i) targets[i] = checked_target(i);
  const internal::Stripes stripes(targets, target_count, count / std::max<int64_t>(grain, 1));
  ParallelFor(stripes.starts.size() - 1, 1, [&](int64_t begin, int64_t end) {
    for (int64_t k = stripes.starts[begin]; k < stripes.starts[end]; ++k) {
      update(stripes.updates[k], targets[stripes.updates[k]]);
    }
  });
}

}  // namespace opwright
