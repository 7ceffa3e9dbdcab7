#include "generated/ragged_count_sparse_output.h"

#include <algorithm>

#include "opwright/algorithms/sorting.h"
#include "opwright/kernel/element.h"

namespace opwright::ops::ragged_count_sparse_output {
namespace {

Status CheckSplits(const Buffer<int64_t>& splits, int64_t size) {
  const int64_t* const falls = std::is_sorted_until(splits.begin(), splits.end());
  if (falls != splits.end()) {
    return InvalidArgument("splits[", falls - splits.begin(), "] is ", *falls,
                           ", but splits must not decrease from ", falls[-1]);
  }
  if (splits[0] != 0 || falls[-1] != size) {
    return InvalidArgument("splits run from ", splits[0], " to ", falls[-1],
                           ", but must run from 0 to ", size, ", the number of values");
  }
  return Ok();
}

template <class Count>
struct Tally {
  int64_t value;
  Count count;
};

// Tallies one row after another. Weights are summed in the order given, as TensorFlow sums them.
template <class T, class Count>
class RowCounter {
 public:
  RowCounter(const Attrs& attrs, In<T> values, In<Count> weights)
      : limit_(attrs.maxlength < 0 ? INT64_MAX : attrs.maxlength),
        binary_(attrs.binary_output),
        values_(values.data()),
        weights_(weights.size() > 0 ? weights.data() : nullptr) {}

  // Returns the end of the tallies, which are ascending.
  Tally<Count>* Run(int64_t begin, int64_t end, Tally<Count>* out) {
    if (end - begin > kShortRow) {
      const int64_t highest = Vectorized([=, values = values_] {
        T found = 0;
        for (int64_t i = begin; i < end; ++i) found = std::max(found, values[i]);
        return found;
      });
      const int64_t width = std::min(highest, limit_ - 1) + 1;
      if (width <= 2 * (end - begin)) return InBins(begin, end, width, out);
    }
    return BySorting(begin, end, out);
  }

 private:
  Count Plus(Count sum, int64_t position) const {
    return binary_ ? 1
                   : Wrapping(sum) + Wrapping(weights_ == nullptr ? Count{1} : weights_[position]);
  }

  Tally<Count>* InBins(int64_t begin, int64_t end, int64_t width, Tally<Count>* out) {
    // Here `value` only marks a bin as used. The last bin takes the values that are left out.
    Tally<Count>* const bins = bins_.Reserve(width + 1);
    std::fill_n(bins, width + 1, Tally<Count>{0, 0});
    for (int64_t i = begin; i < end; ++i) {
      Tally<Count>& bin = bins[IndexBelow(values_[i], width + 1)];
      bin = {1, Plus(bin.count, i)};
    }
    for (int64_t value = 0; value < width; ++value) {
      if (bins[value].value != 0) *out++ = {value, bins[value].count};
    }
    return out;
  }

  Tally<Count>* BySorting(int64_t begin, int64_t end, Tally<Count>* out) {
    Keyed* const items = items_.Reserve(end - begin);
    int64_t kept = 0;
    for (int64_t i = begin; i < end; ++i) {
      const int64_t value = values_[i];
      items[kept] = {value, i};
      kept += static_cast<uint64_t>(value) < static_cast<uint64_t>(limit_) ? 1 : 0;
    }
    SortByKey(items, kept);
    Tally<Count> running = {-1, 0};
    for (int64_t i = 0; i < kept; ++i) {
      const bool is_new = items[i].key != running.value;
      running = {items[i].key, Plus(is_new ? 0 : running.count, items[i].position)};
      out += is_new ? 1 : 0;
      out[-1] = running;
    }
    return out;
  }

  int64_t limit_;
  bool binary_;
  const T* values_;
  const Count* weights_;
  Buffer<Keyed> items_;
  Buffer<Tally<Count>> bins_;
};

}  // namespace

template <class T, class Count>
Status Run(const Attrs& attrs, const Args<T, Count>& args) {
  // A copy, since they say where to write, and another thread may change the input.
  const Buffer<int64_t> splits(args.edges);
  std::copy(args.splits.begin(), args.splits.end(), splits.begin());
  OPWRIGHT_RETURN_IF_ERROR(CheckSplits(splits, args.size));
  const int64_t rows = args.edges - 1;
  const int64_t grain = 1 + (rows / (1 + (args.size / 2048)));

  // Each row's tallies wait at the position of its values until the size of the result is known.
  const Buffer<Tally<Count>> tallies(args.size);
  const Buffer<int64_t> starts(rows + 1);
  ParallelFor(rows, grain, [&](int64_t begin, int64_t end) {
    RowCounter<T, Count> counter(attrs, args.values, args.weights);
    for (int64_t row = begin; row < end; ++row) {
      Tally<Count>* const first = tallies.data() + splits[row];
      starts[row + 1] = counter.Run(splits[row], splits[row + 1], first) - first;
    }
  });
  int64_t highest = 0;
  starts[0] = 0;
  for (int64_t row = 0; row < rows; ++row) {
    if (starts[row + 1] > 0)
      highest = std::max(highest, tallies[splits[row] + starts[row + 1] - 1].value);
    starts[row + 1] += starts[row];
  }

  const Out<int64_t> indices = args.output_indices.Allocate(starts[rows]);
  const Out<Count> counts = args.output_values.Allocate(starts[rows]);
  ParallelFor(rows, 4 * grain, [&](int64_t begin, int64_t end) {
    for (int64_t row = begin; row < end; ++row) {
      const Tally<Count>* tally = tallies.data() + splits[row];
      for (int64_t entry = starts[row], stop = starts[row + 1]; entry < stop; ++entry, ++tally) {
        indices[2 * entry] = row;
        indices[(2 * entry) + 1] = tally->value;
        counts[entry] = tally->count;
      }
    }
  });
  args.output_dense_shape[0] = rows;
  args.output_dense_shape[1] =
      attrs.maxlength >= 0 ? attrs.maxlength : std::max(highest + 1, attrs.minlength);
  return Ok();
}

OPWRIGHT_DEFINE_RAGGED_COUNT_SPARSE_OUTPUT

}  // namespace opwright::ops::ragged_count_sparse_output
