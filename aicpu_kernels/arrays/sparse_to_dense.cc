#include "generated/sparse_to_dense.h"

#include "opwright/algorithms/bisection.h"
#include "opwright/algorithms/elementwise.h"
#include "opwright/algorithms/sparse_indices.h"

namespace opwright::ops::sparse_to_dense {

namespace {

// With a constant rank, the loop over axes unrolls.
template <class T, class Index, class Rank>
void Scatter(const Args<T, Index>& args, Rank rank, bool increasing) {
  const int64_t entries = args.entries;
  const auto position = [rank, dims = args.dims,
                         indices = args.sparse_indices.data()](int64_t entry) {
    // Unsigned, so that an index that another thread has changed can only fall past the end.
    uint64_t found = 0;
    for (int axis = 0; axis < rank; ++axis)
      found = (found * dims[axis]) + indices[(entry * rank) + axis];
    return static_cast<int64_t>(found & INT64_MAX);
  };
  // Writes the entries from `entry` on that lie before `end`, and returns the next.
  const auto write = [=, dense = args.dense.data(), values = args.sparse_values.data(),
                      step = args.sparse_values.rank()](int64_t entry, int64_t end) {
    for (int64_t at = 0; entry < entries && (at = position(entry)) < end; ++entry)
      dense[at] = values[entry * step];
    return entry;
  };
  if (!increasing) {
    Fill<T>(args.default_value, args.dense);
    write(0, args.dense.size());
    return;
  }
  // Each stretch gets its entries while it is still in the cache.
  constexpr int64_t kStretch = 4096;
  ParallelFor(args.dense.size(), kElementGrain, [&](int64_t begin, int64_t end) {
    int64_t entry = LowerBound(0, entries, begin, position);
    for (; begin < end; begin += kStretch) {
      const int64_t length = std::min(kStretch, end - begin);
      Fill<T>(args.default_value, Out<T>(args.dense.data() + begin, {length}));
      entry = write(entry, begin + length);
    }
  });
}

}  // namespace

template <class T, class Index>
Status Run(const Attrs& attrs, const Args<T, Index>& args) {
  const auto rank = static_cast<int>(args.dims.size());
  CheckSparseIndices("sparse_indices", args.sparse_indices.data(), args.entries, args.dims,
                     attrs.validate_indices, nullptr);
  if (rank == 2) {
    Scatter(args, std::integral_constant<int, 2>(), attrs.validate_indices);
  } else {
    Scatter(args, rank, attrs.validate_indices);
  }
  return Ok();
}

OPWRIGHT_DEFINE_SPARSE_TO_DENSE

}  // namespace opwright::ops::sparse_to_dense
